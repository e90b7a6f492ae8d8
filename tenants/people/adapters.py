"""Munshi's choices within allauth."""

from typing import Any

import segno
from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.safestring import mark_safe

from tenants import encryption
from tenants.models import User
from tenants.people.links import queue_password_link


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "That address and password do not match.",
        "too_many_login_attempts": "Too many wrong attempts. Wait a while, and try again.",
    }

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        if settings.MAIL_CONFIGURED:
            queue_password_link(user=user)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: str) -> str:
        # allauth adds the Host header, which would give each spelling of the host and port a count of its own.
        return credentials.get("email", "").lower()


class TwoFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    def encrypt(self, text: str) -> str:
        return encryption.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return encryption.decrypt(encrypted_text)

    def build_totp_svg(self, url: str) -> str:
        """To go inline, since the CSP refuses a data: image. It holds paths, and none of the address's text."""
        code = segno.make(url, micro=False)
        return mark_safe(code.svg_inline(light="#fff", omitsize=True, title="QR code", svgclass="qr", lineclass=None))
