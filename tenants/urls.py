from django.urls import path

from tenants import views
from tenants.audit_page import audit_trail
from tenants.budget_page import model_use
from tenants.team import views as team

urlpatterns = [
    path("settings/", views.firm_settings, name="settings"),
    path("language-model/", model_use, name="model-use"),
    path("audit/", audit_trail, name="audit"),
    path("team/", team.team, name="team"),
    path("team/<int:membership_id>/role/", team.change_role, name="change-role"),
    path("team/<int:membership_id>/remove/", team.remove_member, name="remove-member"),
    path("team/invitations/<int:invitation_id>/withdraw/", team.withdraw_invitation, name="withdraw-invitation"),
]
