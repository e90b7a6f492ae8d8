"""Munshi's choices within allauth."""

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import include, path, reverse

from tenants.models import User


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False


def password_link(user: User) -> str:
    """Works once, and for three days."""
    key = default_token_generator.make_token(user)
    address = reverse("account_reset_password_from_key", args=[user_pk_to_url_str(user), key])
    return f"{settings.BASE_URL}{address}"


def _closed(request: HttpRequest) -> HttpResponse:
    raise Http404


urlpatterns = [
    # Firms are given to an address, and addresses are not verified. Whoever could change theirs could take one.
    path("email/", _closed),
    path("", include("allauth.account.urls")),
]
