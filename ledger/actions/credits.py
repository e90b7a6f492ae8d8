from collections.abc import Mapping
from datetime import date

from django.db import transaction

from ledger.actions.guards import lock_account, require_not_future, require_positive, require_reason, require_standing
from ledger.changes import LedgerChange
from ledger.loading.provisional import may_be_in_books
from ledger.models import Allocation, Credit, Invoice, Party
from ledger.models.base import EVER, TYPED
from ledger.money import format_money
from ledger.posting import cancel, is_from_books, is_recorded, open_since, post_allocation, release, unallocated
from ledger.queries.balances import open_items
from tenants.changes import record_change
from tenants.context import current_tenant
from tenants.errors import MunshiError
from tenants.saving import save_valid

Shares = Mapping[Invoice, int]


def spread(*, party: Party, amount: int, currency: str, invoice: Invoice | None = None) -> Shares:
    """Share an amount among open invoices, earliest due first, or give that one invoice what it can take."""
    lock_account(party.pk)
    shares: dict[int, int] = {}
    for item in open_items(EVER, [party.pk]):
        if amount > 0 and item.currency == currency and (invoice is None or item.invoice_id == invoice.pk):
            share = min(amount, item.open_amount)
            shares[item.invoice_id] = shares.get(item.invoice_id, 0) + share
            amount -= share
    return {each: shares[each.pk] for each in Invoice.objects.filter(pk__in=shares)}


def record_receipt(
    *,
    party: Party,
    day: date,
    amount: int,
    currency: str,
    reference: str = "",
    shares: Shares | None = None,
    key: str = "",
) -> Credit:
    """What `shares` leaves over stays unapplied. Where the books are imported, it is provisional until they show it."""
    receipt = Credit(party=party, kind=Credit.Kind.RECEIPT, date=day, amount=amount, currency=currency)
    receipt.reference, receipt.provisional = reference, current_tenant().books_date is not None
    receipt.doubtful = receipt.provisional and may_be_in_books(receipt)
    return _record(LedgerChange.RECEIPT_RECORDED, receipt, shares or {}, key)


def record_credit_note(
    *,
    party: Party,
    day: date,
    amount: int,
    currency: str,
    reference: str = "",
    reason: str = "",
    shares: Shares | None = None,
    key: str = "",
) -> Credit:
    note = Credit(party=party, kind=Credit.Kind.CREDIT_NOTE, date=day, amount=amount, currency=currency)
    note.reference, note.reason = reference, reason
    return _record(LedgerChange.CREDIT_NOTE_RECORDED, note, shares or {}, key)


def write_off(*, invoice: Invoice, day: date, reason: str, amount: int | None = None, key: str = "") -> Credit:
    """By default, all that is open."""
    lock_account(invoice.party_id)
    require_standing(invoice)
    if amount is None and not (amount := unallocated(invoice)):
        raise MunshiError(f"{invoice} has nothing open.")
    credit = Credit(party=invoice.party, kind=Credit.Kind.WRITE_OFF, amount=amount, currency=invoice.currency)
    # It exists only against this invoice, so it cannot date from before the amount was open.
    credit.date, credit.reason = max(day, open_since(invoice)), require_reason(reason)
    return _record(LedgerChange.INVOICE_WRITTEN_OFF, credit, {invoice: amount}, key)


@transaction.atomic
def _record(change: LedgerChange, credit: Credit, shares: Shares, key: str) -> Credit:
    """A `key` identifies one filling of a form, so that sending it twice records the money once."""
    lock_account(credit.party_id)
    if key and (recorded := Credit.objects.filter(source=TYPED, external_id=key).first()):
        if _substance(recorded) != _substance(credit) or (recorded.reversed_on and not recorded.replaced_by_id):
            raise MunshiError("This form has already been used. Open it again.")
        return recorded
    require_positive(credit.amount)
    require_not_future(credit.date)
    credit.external_id = key
    save_valid(credit)
    for invoice, amount in shares.items():
        _check_allocation(credit, invoice, amount)
        post_allocation(credit, invoice, amount)
    record_change(change, credit, subject=credit.party_id, amount=credit.amount, currency=credit.currency)
    return credit


def _substance(credit: Credit) -> tuple[object, ...]:
    return credit.party_id, credit.kind, credit.date, credit.currency, credit.amount, credit.reference


def allocate(*, credit: Credit, invoice: Invoice, amount: int | None = None) -> Allocation:
    """Set unapplied money against an invoice: by default, as much as fits."""
    lock_account(credit.party_id)
    require_standing(credit)
    if amount is None:
        amount = max(min(unallocated(credit), unallocated(invoice)), 1)  # If nothing fits, the check says why.
    _check_allocation(credit, invoice, amount)
    allocation = post_allocation(credit, invoice, amount, by_hand=True)
    record_change(
        LedgerChange.CREDIT_ALLOCATED, allocation, subject=credit.party_id, amount=amount, currency=credit.currency
    )
    return allocation


def _check_allocation(credit: Credit, invoice: Invoice, amount: int) -> None:
    require_positive(amount)
    require_standing(invoice)
    locale = current_tenant().locale
    if invoice.party_id != credit.party_id:
        raise MunshiError(f"{invoice} is another customer's.")
    if invoice.kind != Invoice.Kind.ISSUED:
        raise MunshiError(f"Nothing is owed on {invoice.number}: it is a draft or sales history.")
    if invoice.currency != credit.currency:
        raise MunshiError(f"{invoice} is in {invoice.currency}, not {credit.currency}.")
    if amount > (still_open := unallocated(invoice)):
        raise MunshiError(f"{invoice} has only {format_money(still_open, invoice.currency, locale)} open.")
    if amount > (left := unallocated(credit)):
        raise MunshiError(f"Only {format_money(left, credit.currency, locale)} is left to allocate.")


def reverse_allocation(*, allocation: Allocation) -> None:
    """Correct a mistake: the money is unapplied again, and always was."""
    lock_account(allocation.credit.party_id)
    require_standing(allocation)
    if not allocation.credit.stands_alone:
        raise MunshiError(f"{allocation.credit} belongs to its invoice. Reverse it instead.")
    if is_from_books(allocation) or is_recorded(allocation):
        # The next file would settle the invoice again, and the same money would then be here twice.
        raise MunshiError("The books set this payment against this invoice. Correct it there, and import them again.")
    release(allocation, reason="Allocated by mistake")
    record_change(LedgerChange.ALLOCATION_REVERSED, allocation, subject=allocation.credit.party_id)


def reverse_credit(*, credit: Credit, reason: str, day: date | None = None) -> None:
    """Its invoices reopen from `day`, as when a cheque bounces. With no day it was a mistake, and never counted."""
    reason = require_reason(reason)
    lock_account(credit.party_id)
    require_standing(credit)
    if day:
        require_not_future(day)
        if day < credit.date:
            raise MunshiError("It cannot be reversed before its own date.")
    cancel(credit, on=day or credit.date, reason=reason)
    record_change(LedgerChange.CREDIT_REVERSED, credit, subject=credit.party_id, reason=reason)


def confirm_receipt(*, receipt: Credit) -> None:
    """A person vouches for a provisional receipt, so it leaves the review list. The books can still replace it."""
    lock_account(receipt.party_id)
    require_standing(receipt)
    if not receipt.provisional:
        raise MunshiError(f"{receipt} is not waiting for the books, so there is nothing to confirm.")
    receipt.doubtful, receipt.reviewed_on = False, current_tenant().today()
    receipt.save(update_fields=["doubtful", "reviewed_on"])
    record_change(LedgerChange.RECEIPT_CONFIRMED, receipt, subject=receipt.party_id)
