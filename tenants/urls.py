from django.urls import path

from tenants.team import views as team
from tenants.views.audit import audit_trail
from tenants.views.firm import firm_settings
from tenants.views.model_use import model_use

urlpatterns = [
    path("settings/", firm_settings, name="settings"),
    path("settings/language-model/", model_use, name="model-use"),
    path("settings/audit/", audit_trail, name="audit"),
    path("settings/team/", team.team, name="team"),
    path("settings/team/two-factor/", team.require_two_factor, name="require-two-factor"),
    path("settings/team/<int:membership_id>/role/", team.change_role, name="change-role"),
    path("settings/team/<int:membership_id>/remove/", team.remove_member, name="remove-member"),
    path("settings/invitations/<int:invitation_id>/withdraw/", team.withdraw_invitation, name="withdraw-invitation"),
]
