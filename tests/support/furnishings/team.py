from tenants.actions import find_or_create_user, set_role
from tenants.context import current_tenant, tenant_context
from tenants.models import Invitation, Membership, Role
from tenants.team.invitations import invite

PARAMETERS = {"invitation_id": Invitation, "membership_id": Membership}


def furnish(secret, party, owner):
    set_role(user=find_or_create_user(email=f"member-{secret}@example.com"), role=Role.MEMBER)
    with tenant_context(current_tenant(), actor=owner):
        invite(email=f"invited-{secret}@example.com", role=Role.MEMBER)
