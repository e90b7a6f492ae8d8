from collections.abc import Sequence
from datetime import date, timedelta

from ledger.actions.guards import lock_account, require_positive, require_reason, require_standing
from ledger.changes import LedgerChange
from ledger.loading.matching import NUMBER_LASTS, is_redated, numbered
from ledger.models import Instalment, Invoice, Party
from ledger.models.base import TYPED
from ledger.posting import detach_credits
from ledger.wording import format_day
from tenants.changes import record_change
from tenants.context import current_tenant
from tenants.errors import MunshiError
from tenants.saving import require_storable, save_valid

FURTHEST_INVOICE = timedelta(days=366)  # Anything later is a slip in the year, and would be owed on no page till then.


def assumed_due_date(party: Party, issue_date: date) -> date:
    return issue_date + timedelta(current_tenant().credit_days if party.credit_days is None else party.credit_days)


def record_invoice(
    *,
    party: Party,
    number: str,
    issue_date: date,
    amount: int,
    currency: str,
    due_date: date | None = None,
    instalments: Sequence[tuple[date, int]] = (),
    kind: Invoice.Kind = Invoice.Kind.ISSUED,
) -> Invoice:
    require_positive(amount)
    require_storable(number)
    if issue_date > current_tenant().today() + FURTHEST_INVOICE:
        raise MunshiError("The invoice date is more than a year away. Check the year.")
    if instalments:
        if sum(share for _, share in instalments) != amount or min(share for _, share in instalments) <= 0:
            raise MunshiError("The instalments must be more than zero, and add up to the invoice's amount.")
        due_date = max(day for day, _ in instalments)
    lock_account(party.pk)
    invoice = _known_from_payments(party, number, issue_date, amount) or Invoice(party=party)
    if invoice.pk and (amount < invoice.amount or (currency, kind) != (invoice.currency, invoice.kind)):
        raise MunshiError(f"The books show payments on {number} that such an invoice could not take. Check it.")
    invoice.kind, invoice.number, invoice.issue_date = kind, number, issue_date
    invoice.currency, invoice.amount, invoice.amount_known, invoice.implied = currency, amount, True, False
    invoice.due_date, invoice.due_assumed = due_date or assumed_due_date(party, issue_date), due_date is None
    save_valid(invoice)
    Instalment.objects.bulk_create(
        Instalment(invoice=invoice, due_date=day, amount=share) for day, share in instalments
    )
    record_change(LedgerChange.INVOICE_RECORDED, invoice, subject=party.pk, amount=amount, currency=currency)
    return invoice


def _known_from_payments(party: Party, number: str, issue_date: date, amount: int) -> Invoice | None:
    """Refuses an invoice that is here already, unless only its payments have been seen."""
    for each in numbered(party.invoices.filter(reversed_on=None), [number]):
        if each.implied and issue_date <= each.issue_date <= issue_date + NUMBER_LASTS:
            return each
        if each.issue_date == issue_date:
            raise MunshiError(f"{party} already has an invoice {number} of that date.")
        if each.source != TYPED and not each.implied and is_redated(each, issue_date, amount):
            dated = format_day(each.issue_date, current_tenant().locale)
            raise MunshiError(f"The books already have an invoice {number} for that amount, dated {dated}.")
    return None


def void_invoice(*, invoice: Invoice, reason: str) -> None:
    """From today. Money that was received against it becomes unapplied."""
    reason = require_reason(reason)
    lock_account(invoice.party_id)
    require_standing(invoice)
    day = max(current_tenant().today(), invoice.issue_date)
    detach_credits(invoice, on=day, reason="Its invoice was voided")
    invoice.mark_reversed(day, reason)
    record_change(LedgerChange.INVOICE_VOIDED, invoice, subject=invoice.party_id, reason=reason)
