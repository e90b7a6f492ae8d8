import re
import secrets
from datetime import timedelta
from enum import auto

from django.utils import timezone

from api.models import ApiKey, StoredResponse
from tenants.changes import Change, record_change
from tenants.context import current_actor, current_tenant, tenant_context
from tenants.digests import token_digest
from tenants.models import Tenant
from tenants.saving import save_valid

MINUTE = timedelta(minutes=1)
RESPONSES_KEPT = timedelta(days=3)  # Friday night's sync can still be retried on Monday.

# A key names its firm, so that the table of keys can stay under row-level security.
_TOKEN = re.compile(r"munshi_(?P<firm>[0-9a-f]{32})_[0-9a-f]{40}")


class KeyChange(Change):
    API_KEY_CREATED = auto()
    API_KEY_REVOKED = auto()


def create_key(*, name: str, access: ApiKey.Access) -> tuple[ApiKey, str]:
    """The text of the key cannot be had again."""
    token = f"munshi_{current_tenant().uid.hex}_{secrets.token_hex(20)}"
    key = ApiKey(
        name=name.strip(), access=access, ending=token[-4:], digest=token_digest(token), created_by=current_actor()
    )
    record_change(KeyChange.API_KEY_CREATED, save_valid(key), access=access.label)
    return key, token


def revoke_key(*, key: ApiKey) -> None:
    if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record_change(KeyChange.API_KEY_REVOKED, key)


def use_key(token: str) -> ApiKey | None:
    """Find it, and count the request.

    The count is a transaction of its own: every web process shares it, a refused request adds to it, and one slow
    request does not hold up the key's others.
    """
    named = _TOKEN.fullmatch(token)
    open_firms = Tenant.objects.filter(memberships__isnull=False)  # One that is being erased has no members.
    if not named or not (tenant := open_firms.filter(uid=named["firm"]).first()):
        return None
    with tenant_context(tenant):
        key = ApiKey.objects.select_for_update(no_key=True).filter(digest=token_digest(token), revoked_at=None).first()
        if key is None:
            return None
        now = timezone.now()
        if key.minute_began_at is None or abs(now - key.minute_began_at) >= MINUTE:
            key.minute_began_at, key.requests_in_minute = now, 0
        key.requests_in_minute += 1
        key.save(update_fields=["minute_began_at", "requests_in_minute"])
    key.tenant = tenant
    return key


def forget_old_responses() -> None:
    StoredResponse.objects.filter(created_at__lt=timezone.now() - RESPONSES_KEPT).delete()
