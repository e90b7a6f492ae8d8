"""What a customer can be taken to mean when they promise a day and no amount."""

from datetime import date, timedelta

from ledger.models import Party
from ledger.models.base import EVER
from ledger.positions import OpenItem
from ledger.queries.balances import unapplied_credits
from ledger.queries.notices import held_in_dispute
from ledger.withholding import is_withheld
from tenants.context import current_tenant


def usual_promise(party: Party, items: list[OpenItem], day: date, *, by: date, in_reply: bool, over: int = 0) -> int:
    """Return what can be asked for by that date or, in a reply, what a reminder asked for on `day`.

    Disputes, likely TDS and unapplied money are left out. Bills that fall due later are taken in only if the amount
    would otherwise be no more than `over`. The items are of one currency.
    """
    payable = [
        (item.due_date, item.open_amount - disputed)
        for item, disputed in zip(items, held_in_dispute(day, party.pk, items), strict=True)
        if not is_withheld(item, items)
    ]
    credits = unapplied_credits(day, [party.pk]).filter(currency__in={item.currency for item in items})
    unapplied: int = sum(credit.unapplied for credit in credits)
    past_grace = day - timedelta(current_tenant().grace_days + 1)
    for due_by in [past_grace, by, EVER] if in_reply else [by, EVER]:
        if (amount := sum(amount for due, amount in payable if due <= due_by) - unapplied) > over:
            return amount
    return sum(item.open_amount for item in items)
