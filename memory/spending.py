"""Charging a firm's budget for what Hindsight's language model does."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from memory import gateway
from memory.outages import OUTAGES
from tenants import budget, provider
from tenants.context import tenant_context
from tenants.models import Purpose, Setback, Tenant

REFLECT_TOKENS = 25_000  # Hindsight makes five calls or more, whose prompts come to about 95 KB.
REFUSALS_A_DAY = 2  # A key that is too small for one reflection is too small for the next, and each try costs.


class WithoutModelError(Exception):
    """The work goes on without the language model."""

    def __init__(self, setback: Setback) -> None:
        self.setback = setback


@dataclass
class Cost:
    tokens: int = 0  # Left at nothing where it is never known, and then the estimate stands.


def can_reflect() -> bool:
    return provider.is_configured() and gateway.is_configured()


def has_given_up(purpose: Purpose) -> bool:
    return budget.setbacks_today(purpose).get(Setback.UNAVAILABLE, 0) >= REFUSALS_A_DAY


@contextmanager
def spend(tenant: Tenant, purpose: Purpose, estimate: int) -> Iterator[Cost]:
    with tenant_context(tenant):
        if has_given_up(purpose):
            raise WithoutModelError(Setback.UNAVAILABLE)
    reservation, cost = budget.reserve(tenant, purpose, tokens=estimate), Cost()
    if reservation is None:
        raise WithoutModelError(Setback.OVER_BUDGET)
    try:
        yield cost
    except OUTAGES:
        budget.cancel(reservation)
        raise
    except gateway.RefusedError as error:
        budget.record_setback(tenant, purpose, Setback.UNAVAILABLE)
        raise WithoutModelError(Setback.UNAVAILABLE) from error
    budget.settle(reservation, tokens=cost.tokens or estimate)
