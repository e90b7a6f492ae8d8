"""What a restore over a live installation must not undo: access or approval that has been taken away, and erasures.

The connection is the owner's and sees every firm, so each query here names its firm. The live tables may be an
earlier release's, so a column that came later is read only if it is there.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from allauth.mfa.models import Authenticator
from django.db import connection
from django.db.models import Q
from django.utils import timezone

from decisions.collect.schedule.actions import switch_off
from decisions.collect.schedule.models import Schedule
from ledger.erasure.mentions import firm_models
from ledger.models import Erasure, Party
from operations.erasing import closed_slug, erase_again, erase_firm
from tenants.actions import find_or_create_user
from tenants.changes import FirmChange, record_change
from tenants.context import tenant_context
from tenants.models import ErasedFirm, Invitation, Membership, Priority, Role, Tenant, User

RESTRICTIONS = ("requires_two_factor", "is_capped")  # Fields of a firm.


@dataclass
class Standing:
    """Who could get in, and what had been erased, just before the restore."""

    firms: set[UUID] = field(default_factory=set)
    erased_firms: set[UUID] = field(default_factory=set)
    restricted: dict[str, list[UUID]] = field(default_factory=dict)  # The firms under each restriction.
    scheduling: set[UUID] = field(default_factory=set)  # The firms whose schedule of e-mails was on.
    accounts: dict[str, dict[str, Any]] = field(default_factory=dict)  # By address.
    factors: list[dict[str, Any]] = field(default_factory=list)
    roles: dict[UUID, dict[str, str]] = field(default_factory=dict)  # By firm, and then by address.
    tokens: set[str] = field(default_factory=set)  # The digests of keys, links and invitations that still worked.
    erasures: list[tuple[UUID, int, list[str]]] = field(default_factory=list)  # With the digests of the party's names.


def _revocable() -> list[Any]:
    """Return the models of keys and links, which are found by a token's digest."""
    return [model for model in firm_models() if {"digest", "revoked_at"} <= {each.name for each in model._meta.fields}]


def _columns(model: Any, tables: list[str]) -> set[str]:
    if model._meta.db_table not in tables:
        return set()
    with connection.cursor() as cursor:
        return {each.name for each in connection.introspection.get_table_description(cursor, model._meta.db_table)}


def read_standing(tables: list[str]) -> Standing:
    def rows(model: Any) -> Any:
        return model._base_manager.all() if model._meta.db_table in tables else model._base_manager.none()

    standing = Standing(set(rows(Tenant).values_list("uid", flat=True)))
    standing.erased_firms = set(rows(ErasedFirm).values_list("uid", flat=True))
    # Release 0.1.0 kept no such list, and marked a firm only while it was being erased.
    standing.erased_firms |= {uid for uid, slug in rows(Tenant).values_list("uid", "slug") if slug == closed_slug(uid)}
    for name in _columns(Tenant, tables).intersection(RESTRICTIONS):
        standing.restricted[name] = list(rows(Tenant).filter(**{name: True}).values_list("uid", flat=True))
    standing.scheduling = set(rows(Schedule).exclude(started_on=None).values_list("tenant__uid", flat=True))
    accounts = rows(User).values("email", "password", "address_unproven", "is_active", "is_staff")
    standing.accounts = {account["email"]: account for account in accounts}
    standing.factors = list(rows(Authenticator).values("user__email", "type", "data"))
    for firm, email, role in rows(Membership).values_list("tenant__uid", "user__email", "role"):
        standing.roles.setdefault(firm, {})[email] = role
    for working in (rows(Invitation), *(rows(model).filter(revoked_at=None) for model in _revocable())):
        standing.tokens.update(working.values_list("digest", flat=True))
    for firm, party, digests in rows(Erasure).values_list("tenant__uid", "party", "digests"):
        family = rows(Party).filter(Q(pk=party) | Q(merged_into=party)).values_list("pk", flat=True)
        standing.erasures += [(firm, member, digests) for member in family]
    return standing


def uphold(standing: Standing) -> Counter[str]:
    """Take away again what the backup has brought back. Returns how many of each kind of thing that was."""
    counts: Counter[str] = Counter()
    shared = list(Tenant.objects.filter(uid__in=standing.firms | standing.erased_firms))
    if shared:  # Otherwise it is another installation's backup, and these accounts say nothing about its own.
        _uphold_accounts(standing)
    ErasedFirm.objects.bulk_create(map(ErasedFirm, standing.erased_firms), ignore_conflicts=True)
    for name, uids in standing.restricted.items():
        Tenant.objects.filter(uid__in=uids).update(**{name: True})
    for firm in shared:
        with tenant_context(firm):
            if firm.uid in standing.erased_firms:
                erase_firm()
                counts["erased firms"] += 1
                continue
            if firm.uid in standing.roles:  # A firm cannot lose its last owner, so one with no members was damaged.
                counts["removed or demoted members"] += _uphold_team(firm, standing.roles[firm.uid])
            counts["revoked keys and links"] += _uphold_tokens(firm, standing.tokens)
            if firm.uid not in standing.scheduling:
                counts["schedules that had been switched off"] += switch_off()
            counts["erased parties"] += sum(
                _uphold_erasure(firm, party, digests) for uid, party, digests in standing.erasures if uid == firm.uid
            )
    return +counts


def _uphold_accounts(standing: Standing) -> None:
    """Keep passwords and second factors as they are now, since the old ones may be why they were changed."""
    users = {user.email: user for user in User.objects.filter(email__in=standing.accounts)}
    for email, user in users.items():
        now = standing.accounts[email]
        user.password, user.address_unproven = now["password"], now["address_unproven"]
        user.is_active &= now["is_active"]
        user.is_staff &= now["is_staff"]
        user.is_superuser &= now["is_staff"]
        user.save()
    Authenticator.objects.filter(user__in=users.values()).delete()
    for factor in standing.factors:
        if holder := users.get(factor["user__email"]):
            Authenticator.objects.create(user=holder, type=factor["type"], data=factor["data"])


def _uphold_team(firm: Tenant, roles: dict[str, str]) -> int:
    changed = 0
    for membership in firm.memberships.select_related("user"):
        role = roles.get(membership.user.email)
        if role is None:
            record_change(FirmChange.MEMBER_REMOVED, membership)
            membership.delete()
        elif role != membership.role and membership.has_role(Role(role)):
            record_change(FirmChange.ROLE_CHANGED, membership, role=[membership.role, role])
            Membership.objects.filter(pk=membership.pk).update(role=role)
        else:
            continue
        changed += 1
    if not firm.memberships.filter(role=Role.OWNER).exists():  # It has changed hands since.
        for email in (email for email, role in roles.items() if role == Role.OWNER):
            owner = User.objects.filter(email=email).first() or find_or_create_user(email=email)
            membership, _ = firm.memberships.update_or_create(user=owner, defaults={"role": Role.OWNER})
            record_change(FirmChange.MEMBER_ADDED, membership)
    return changed


def _uphold_tokens(firm: Tenant, working: set[str]) -> int:
    ended = Invitation.objects.filter(tenant=firm).exclude(digest__in={"", *working}).delete()[0]
    for model in _revocable():
        revived = model._base_manager.filter(tenant=firm, revoked_at=None).exclude(digest__in=working)
        ended += revived.update(revoked_at=timezone.now())
    return ended


def _uphold_erasure(firm: Tenant, party_id: int, digests: list[str]) -> bool:
    """The name must agree too: after an earlier restore, the same id may have gone to someone else."""
    party = Party.everyone.filter(tenant=firm, pk=party_id).first()
    if party is None or {Erasure.digest_of(party.name_key), Erasure.digest_of(party.books_key)}.isdisjoint(digests):
        return False
    if party.merged_into_id is None:  # It is noted at once, so that a second restore finds it.
        Erasure.objects.update_or_create(party=party, defaults={"digests": digests, "finished_at": timezone.now()})
    erase_again.queue(party.pk, priority=Priority.CLICK)
    return True
