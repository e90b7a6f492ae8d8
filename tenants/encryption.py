"""Secrets that must be read back, such as two-factor seeds, are stored encrypted under SECRET_KEY.

A key that has been moved to SECRET_KEY_FALLBACKS still opens what it encrypted.
"""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings

from tenants.errors import MunshiError

PURPOSE = b"munshi stored secrets"  # Keeps this key apart from those that Django signs with.


class UnreadableSecretError(MunshiError):
    pass


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(token: str) -> str:
    try:
        return _cipher().decrypt(token.encode()).decode()
    except InvalidToken:
        raise UnreadableSecretError(
            "A stored secret was encrypted under another SECRET_KEY. Add that key to SECRET_KEY_FALLBACKS."
        ) from None


def _cipher() -> MultiFernet:
    return MultiFernet(map(_derive, [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]))


def _derive(secret: str) -> Fernet:
    return Fernet(urlsafe_b64encode(HKDF(SHA256(), length=32, salt=None, info=PURPOSE).derive(secret.encode())))
