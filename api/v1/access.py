"""Who may call the API, and how often."""

from typing import Any

from django.conf import settings
from django.utils import timezone
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from api.actions import MINUTE, use_key
from api.models import ApiKey


def key_of(request: Request) -> ApiKey:
    assert isinstance(request.auth, ApiKey)
    return request.auth


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, ApiKey]:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed("Send a key in the header `Authorization: Bearer KEY`.")
        if (key := use_key(token.strip())) is None:
            raise AuthenticationFailed("That key is unknown, or has been revoked.")
        return None, key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class KeyMayAct(BasePermission):
    """As on the pages, a viewer reads and a member also records."""

    message = "This key is read-only."

    def has_permission(self, request: Request, view: Any) -> bool:
        return request.method in SAFE_METHODS or key_of(request).access == ApiKey.Access.READ_WRITE


class KeyThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        self.key = key_of(request)
        return self.key.requests_in_minute <= settings.API_REQUESTS_A_MINUTE

    def wait(self) -> float:
        assert self.key.minute_began_at
        return max((self.key.minute_began_at + MINUTE - timezone.now()).total_seconds(), 1)
