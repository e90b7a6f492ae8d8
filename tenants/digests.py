"""Short stand-ins for values. They are stored, so neither function may change."""

from hashlib import blake2b, sha256


def token_digest(token: str) -> str:
    """What is kept of a secret. It is long and random, so a slow hash would add nothing."""
    return sha256(token.encode()).hexdigest()


def fingerprint(value: object) -> str:
    """For telling whether a plain value has changed since some work was done on it."""
    return blake2b(repr(value).encode(), digest_size=16).hexdigest()
