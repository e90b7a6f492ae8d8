"""What platform staff can do for someone who is locked out. Each of that person's firms has it in its audit trail."""

from typing import Any

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.contrib import admin
from django.db.models import QuerySet

from tenants.models import User
from tenants.people.actions import make_password_link, remove_two_factor


class RescuesUsers(admin.ModelAdmin[User]):
    actions = ["make_password_link", "remove_two_factor"]

    def has_rescue_permission(self, request: Any) -> bool:
        return bool(request.user.is_superuser)

    @admin.action(description="Make a link that sets a new password", permissions=["rescue"])
    def make_password_link(self, request: Any, users: QuerySet[User]) -> None:
        for user in users:
            link = make_password_link(user=user, staff=request.user)
            self.message_user(request, f"Give this link to {user}, and to nobody else: {link}")

    @admin.action(description="Turn off two-factor sign-in", permissions=["rescue"])
    def remove_two_factor(self, request: Any, users: QuerySet[User]) -> None:
        for user in users:
            remove_two_factor(user=user, staff=request.user)
            self.message_user(request, f"{user} now signs in with a password alone.")


# allauth's own pages would let staff change how anyone signs in, and leave no trace.
admin.site.unregister([Authenticator, EmailAddress])
