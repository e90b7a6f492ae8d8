from django.urls import path

from tenants import views
from tenants.audit_page import audit_trail
from tenants.budget_page import model_use
from tenants.team import views as team

urlpatterns = [
    path("settings/", views.firm_settings, name="settings"),
    path("settings/language-model/", model_use, name="model-use"),
    path("settings/audit/", audit_trail, name="audit"),
    path("settings/team/", team.team, name="team"),
    path("settings/team/<int:membership_id>/role/", team.change_role, name="change-role"),
    path("settings/team/<int:membership_id>/remove/", team.remove_member, name="remove-member"),
    path("settings/invitations/<int:invitation_id>/withdraw/", team.withdraw_invitation, name="withdraw-invitation"),
]
