"""Whether a party can be given more credit."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from ledger.models import Party
from ledger.promises import MISSED, Status
from ledger.queries.balances import AGEING_COLUMNS, ageing
from ledger.queries.books_dates import books_dates
from ledger.queries.history import promise_verdicts
from tenants.context import current_tenant


@dataclass(frozen=True)
class CreditCheck:
    """Amounts are minor units of the firm's currency. Debts in others are listed, and never added."""

    party: int
    currency: str
    balance: int
    overdue: int
    credit_limit: int | None
    available: int | None
    within_limit: bool | None
    other_balances: list[dict[str, Any]]
    kept_promises: int
    broken_promises: int
    books_date: date | None


def check_credit(party: Party, *, more: int = 0) -> CreditCheck:
    """`more` is an order that they would like to place."""
    firm = current_tenant()
    lines = ageing(firm.today(), [party.pk])
    line = lines.pop(firm.currency, dict.fromkeys(AGEING_COLUMNS, 0))
    statuses = [verdict.status for verdict in promise_verdicts(firm.today(), [party.pk]).get(party.pk, [])]
    available = None if party.credit_limit is None else party.credit_limit - line["total"]
    return CreditCheck(
        party=party.pk,
        currency=firm.currency,
        balance=line["total"],
        overdue=line["total"] - line["unapplied"] - line["not_due"],
        credit_limit=party.credit_limit,
        available=available,
        within_limit=None if available is None else more <= available,
        other_balances=[{"currency": currency, "total": each["total"]} for currency, each in lines.items()],
        kept_promises=statuses.count(Status.KEPT),
        broken_promises=sum(status in MISSED for status in statuses),
        books_date=books_dates([party.pk]).get(party.pk, firm.books_date),
    )
