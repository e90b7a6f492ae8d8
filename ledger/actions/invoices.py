from collections.abc import Sequence
from datetime import date, timedelta

from ledger.actions.guards import lock_account, require_positive, require_reason, require_standing
from ledger.changes import LedgerChange
from ledger.models import Instalment, Invoice, Party
from ledger.posting import detach_credits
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
    if party.invoices.filter(number=number, issue_date=issue_date, reversed_on=None).exists():
        raise MunshiError(f"{party} already has an invoice {number} of that date.")
    invoice = Invoice(party=party, kind=kind, number=number, issue_date=issue_date, currency=currency, amount=amount)
    invoice.due_date, invoice.due_assumed = due_date or assumed_due_date(party, issue_date), due_date is None
    save_valid(invoice)
    Instalment.objects.bulk_create(
        Instalment(invoice=invoice, due_date=day, amount=share) for day, share in instalments
    )
    record_change(LedgerChange.INVOICE_RECORDED, invoice, subject=party.pk, amount=amount, currency=currency)
    return invoice


def void_invoice(*, invoice: Invoice, reason: str) -> None:
    """From today. Money that was received against it becomes unapplied."""
    reason = require_reason(reason)
    lock_account(invoice.party_id)
    require_standing(invoice)
    day = max(current_tenant().today(), invoice.issue_date)
    detach_credits(invoice, on=day, reason="Its invoice was voided")
    invoice.mark_reversed(day, reason)
    record_change(LedgerChange.INVOICE_VOIDED, invoice, subject=invoice.party_id, reason=reason)
