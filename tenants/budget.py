"""Each firm's daily budget of language-model tokens."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import F

from tenants import caps
from tenants.context import current_tenant, lock, tenant_context
from tenants.models import Purpose, Setback, Tally, Tenant, TokenUse

# A purpose stops when the whole day's use would pass this share of the budget. One profile costs as much as twenty
# drafts, so reflections stop first. Replies stop last, because a person is waiting for each.
CEILINGS = {Purpose.PLAYBOOK: 0.3, Purpose.PLAYS: 0.6, Purpose.PROFILES: 0.6, Purpose.DRAFTS: 0.9, Purpose.REPLIES: 1.0}


@dataclass(frozen=True)
class Reservation:
    tenant: Tenant
    purpose: Purpose
    use_id: int  # So that a call which spans midnight is settled against the day on which it began.
    tokens: int


def daily_tokens(tenant: Tenant) -> int:
    return min(settings.GROQ_DAILY_TOKENS, caps.TOKENS_A_DAY) if tenant.is_capped else settings.GROQ_DAILY_TOKENS


def reserve(tenant: Tenant, purpose: Purpose, *, tokens: int) -> Reservation | None:
    """Claim an estimate before calling, so that workers cannot all spend the same remainder. None when it won't fit."""
    with tenant_context(tenant):
        use = _todays_use(purpose)
        spent = sum(TokenUse.objects.filter(day=use.day).values_list("tokens", flat=True))
        if spent + tokens > daily_tokens(tenant) * CEILINGS[purpose]:
            _count(use, Setback.OVER_BUDGET)
            return None
        TokenUse.objects.filter(pk=use.pk).update(tokens=F("tokens") + tokens, calls=F("calls") + 1)
    return Reservation(tenant, purpose, use.pk, tokens)


def settle(reservation: Reservation, *, tokens: int) -> None:
    """Replace the estimate with the true cost. Where that is never known, the estimate stands."""
    with tenant_context(reservation.tenant):
        TokenUse.objects.filter(pk=reservation.use_id).update(tokens=F("tokens") + tokens - reservation.tokens)
        Tally.add(Tally.Name.MODEL_TOKENS, reservation.purpose, tokens)


def cancel(reservation: Reservation) -> None:
    """The model was never asked."""
    with tenant_context(reservation.tenant):
        use = TokenUse.objects.filter(pk=reservation.use_id)
        use.update(tokens=F("tokens") - reservation.tokens, calls=F("calls") - 1)


def record_setback(tenant: Tenant, purpose: Purpose, setback: Setback) -> None:
    with tenant_context(tenant):
        _count(_todays_use(purpose), setback)


def setbacks_today(purpose: Purpose) -> dict[str, int]:
    use = TokenUse.objects.filter(day=current_tenant().today(), purpose=purpose).first()
    return use.setbacks if use else {}


def _todays_use(purpose: Purpose) -> TokenUse:
    lock("tokens")
    return TokenUse.objects.get_or_create(day=current_tenant().today(), purpose=purpose)[0]


def _count(use: TokenUse, setback: Setback) -> None:
    use.setbacks[setback] = use.setbacks.get(setback, 0) + 1
    use.save(update_fields=["setbacks"])
    Tally.add(Tally.Name.MODEL_SETBACKS, setback)
