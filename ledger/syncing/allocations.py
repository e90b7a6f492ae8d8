"""Setting a batch's money against its invoices, and moving what its corrections have unsettled."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ledger.loading.fitting import new_money
from ledger.loading.load import Arrival, Load
from ledger.loading.provisional import (
    could_be_typed_for,
    follow_corrections,
    restore_provisional,
    retire_bounced_twins,
    retire_typed_twins,
    set_aside_provisional,
)
from ledger.models import Allocation, Credit, Invoice
from ledger.models.base import TYPED
from ledger.money import to_decimal
from ledger.posting import allows_for, is_from_books
from ledger.syncing.accounts import Accounts
from ledger.syncing.credits import SUBSTANCE
from ledger.syncing.problems import BadFieldError
from ledger.syncing.records import CreditItem, InvoiceItem
from ledger.syncing.sync import Key, Sync
from ledger.syncing.upserts import Upserted, minor


@dataclass(frozen=True, slots=True)
class Share:
    field: str  # Such as "allocations[0]".
    invoice: Invoice
    amount: int


@dataclass(frozen=True, slots=True)
class Stated:
    """A credit whose item lists its allocations."""

    key: Key
    upserted: Upserted[CreditItem, Credit]
    shares: list[Share]


def allocate(
    sync: Sync, invoices: list[Upserted[InvoiceItem, Invoice]], credits: dict[str, list[Upserted[CreditItem, Credit]]]
) -> None:
    """`credits` is by section."""
    keyed = [((section, each.item.external_id), each) for section, own in credits.items() for each in own]
    sync.fetch("invoices", (part.invoice for _, each in keyed for part in each.item.allocations or ()))
    stated = [
        Stated(key, each, shares)
        for key, each in keyed
        if each.item.allocations is not None and not each.row.reversed_on
        if (shares := _shares(sync, key, each)) is not None
    ]
    with _typed_money_giving_way(sync, [each for _, each in keyed], stated):
        _settle(sync, invoices, keyed, stated)


@contextmanager
def _typed_money_giving_way(
    sync: Sync, credits: list[Upserted[CreditItem, Credit]], stated: list[Stated]
) -> Iterator[None]:
    """By the steps that a file takes."""
    new = [each.row for each in credits if each.is_new]
    were = {each.row: each.changes["amount"][0] for each in credits if "amount" in each.changes}
    left = {credit: credit.amount for credit in new if not credit.reversed_on}
    if not (new or were) or not Credit.objects.filter(source=TYPED, reversed_on=None).exists():
        yield
        return
    load, invoices, placements = Load.without_a_file(sync.batch.source), {}, defaultdict(list)
    retire_typed_twins(load, list(left))
    retire_bounced_twins(load, new)
    follow_corrections(load, were)
    for credit, shares in ((each.upserted.row, each.shares) for each in stated if each.upserted.is_new):
        for share in shares:
            invoices[share.invoice.pk] = share.invoice
            placements[share.invoice.pk].append(Allocation(credit=credit, amount=share.amount, date=credit.date))
            left[credit] -= share.amount
    load.arrivals += new_money(invoices, placements, set())
    load.arrivals += [Arrival(credit, None, amount) for credit, amount in left.items() if amount]
    typed = set_aside_provisional([], [invoices[each.invoice_id] for each in load.arrivals if each.invoice_id])
    yield
    if not sync.problems:
        # A correction in the same batch may have taken one's place meanwhile.
        standing = set(Credit.objects.filter(provisional=True, reversed_on=None).values_list("pk", flat=True))
        restore_provisional(load, [each for each in typed if each.receipt.pk in standing], [])


def _settle(
    sync: Sync,
    invoices: list[Upserted[InvoiceItem, Invoice]],
    keyed: list[tuple[Key, Upserted[CreditItem, Credit]]],
    stated: list[Stated],
) -> None:
    unsettled_invoices = [each for each in invoices if _unsettles(each)]
    unsettled_credits = [(key, each) for key, each in keyed if each.changes.keys() & {*SUBSTANCE, "reversed_on"}]
    accounts = Accounts(
        [*(each.row for each in unsettled_invoices), *(share.invoice for each in stated for share in each.shares)],
        [*(each.row for _, each in unsettled_credits), *(each.upserted.row for each in stated)],
        new=[*(each.row for each in invoices if each.is_new), *(each.row for _, each in keyed if each.is_new)],
    )

    unsettled = {each.row for each in unsettled_invoices} | {each.row for _, each in unsettled_credits}
    news = [(each, before) for each in stated if (before := _clear_if_different(accounts, each, unsettled)) is not None]
    for key, credit in unsettled_credits:
        _refit(sync, accounts, key, credit.row)
    for invoice in unsettled_invoices:
        _refit(sync, accounts, ("invoices", invoice.item.external_id), invoice.row)
    for each, before in news:
        for share in each.shares:
            _post(sync, accounts, each, share, before)
    if not sync.problems:
        accounts.save()


def _unsettles(invoice: Upserted[InvoiceItem, Invoice]) -> bool:
    lowered = "amount" in invoice.changes and invoice.row.amount < invoice.changes["amount"][0]
    return lowered or bool(invoice.changes.keys() & {"party_id", "issue_date", "kind", "currency", "reversed_on"})


def _shares(sync: Sync, key: Key, credit: Upserted[CreditItem, Credit]) -> list[Share] | None:
    """None if any is wrong in itself."""
    shares = []
    for index, part in enumerate(credit.item.allocations or ()):
        field = f"allocations[{index}]"
        if ("invoices", part.invoice) in sync.refused:
            sync.refused.add(key)
            continue
        try:
            invoice = sync.rows["invoices"].get(part.invoice)
            if mismatch := _mismatch(credit.row, invoice) if invoice else sync.unknown("invoice"):
                raise BadFieldError(f"{field}.invoice", mismatch)
            if amount := minor(part.amount, credit.row.currency, f"{field}.amount"):
                shares.append(Share(field, sync.rows["invoices"][part.invoice], amount))
        except BadFieldError as error:
            sync.refuse(key, error.field, error.message)
    if sum(share.amount for share in shares) > credit.row.amount:
        sync.refuse(key, "allocations", "They add up to more than its amount.")
    return None if key in sync.refused else shares


def _mismatch(credit: Credit, invoice: Invoice) -> str:
    if invoice.reversed_on:
        return "That invoice is void."
    if invoice.kind != Invoice.Kind.ISSUED:
        return "Nothing is owed on that invoice: it is a draft or sales history."
    if invoice.party_id != credit.party_id:
        return "That invoice is another party's."
    return f"That invoice is in {invoice.currency}." if invoice.currency != credit.currency else ""


def _clear_if_different(accounts: Accounts, stated: Stated, unsettled: set[Any]) -> Counter[int] | None:
    """What the credit gave each invoice until now. None if its allocations can stay as they are."""
    credit = stated.upserted.row
    before: Counter[int] = Counter()
    if stated.upserted.is_new:
        return before
    wanted: Counter[int] = Counter()
    for allocation in accounts.held(credit):
        before[allocation.invoice_id] += allocation.amount
    for share in stated.shares:
        wanted[share.invoice.pk] += share.amount
    stated.upserted.parts_changed = before != wanted
    is_settled = credit not in unsettled and not any(each.by_hand for each in accounts.held(credit))
    if before == wanted and is_settled and not any(each.invoice in unsettled for each in stated.shares):
        return None
    for allocation in accounts.held(credit):
        accounts.release(allocation)
    return before


def _refit(sync: Sync, accounts: Accounts, key: Key, document: Invoice | Credit) -> None:
    """Allocate its money again, earliest first, as far as it still fits."""
    room, freed = document.amount, False
    for allocation in accounts.counted(document):
        if allocation.reversed_on and not (document.reversed_on and _still_fitted(accounts, allocation, room)):
            accounts.release(allocation)  # It had ended, and might not fit the days on which it counted.
    for allocation in accounts.counted(document):
        credit, invoice = accounts.credits[allocation.credit_id], accounts.invoices[allocation.invoice_id]
        allocation.credit = credit
        bound = not credit.stands_alone or is_from_books(allocation)  # It cannot become unapplied money.
        if ended_on := min(filter(None, (credit.reversed_on, invoice.reversed_on)), default=None):
            on = ended_on if _still_fitted(accounts, allocation, room) else allocation.date
            room -= allocation.amount
            freed |= not (bound or credit.reversed_on or allocation.reversed_on)
            if bound and not credit.reversed_on:
                accounts.cancel(credit, on=on)
            accounts.release(allocation, on=on)
            continue
        share = 0 if _mismatch(credit, invoice) else min(allocation.amount, max(room, 0))
        room -= share
        if bound and share < allocation.amount:
            accounts.shrink(allocation, allocation.amount - share)
            continue
        freed |= share < allocation.amount
        accounts.release(allocation)
        if share:
            accounts.post(credit, invoice, share, by_hand=allocation.by_hand)
    if freed:
        sync.warn(key, None, "Money that was allocated no longer fits, and is now unapplied.")


def _still_fitted(accounts: Accounts, allocation: Allocation, room: int) -> bool:
    """Whether it can go on counting for the days before its document became void."""
    credit, invoice = accounts.credits[allocation.credit_id], accounts.invoices[allocation.invoice_id]
    same_account = (credit.party_id, credit.currency) == (invoice.party_id, invoice.currency)
    in_time = allocation.date >= max(credit.date, invoice.issue_date)
    return same_account and in_time and invoice.kind == Invoice.Kind.ISSUED and allocation.amount <= room


def _post(sync: Sync, accounts: Accounts, stated: Stated, share: Share, before: Counter[int]) -> None:
    credit, invoice = stated.upserted.row, accounts.invoices[share.invoice.pk]
    if accounts.counted(invoice):
        _make_room(sync, accounts, stated, share, before)
    if share.amount > (room := accounts.unallocated(invoice)):
        still_open = f"{to_decimal(room, invoice.currency):f} {invoice.currency}"
        sync.refuse(stated.key, f"{share.field}.amount", f"That invoice has only {still_open} open.")
    else:
        accounts.post(credit, invoice, share.amount)


def _make_room(sync: Sync, accounts: Accounts, stated: Stated, share: Share, before: Counter[int]) -> None:
    credit, invoice = stated.upserted.row, accounts.invoices[share.invoice.pk]
    known = min(before[invoice.pk], share.amount)
    before[invoice.pk] -= known
    _displace(accounts, invoice, share.amount - known, credit, only_likely=True)
    if _free_what_was_placed_by_hand(accounts, invoice, share.amount):
        message = "Other money that the books had not set against that invoice is unapplied again."
        sync.warn(stated.key, share.field, message)
    _displace(accounts, invoice, share.amount - accounts.unallocated(invoice), credit, only_likely=False)


def _free_what_was_placed_by_hand(accounts: Accounts, invoice: Invoice, wanted: int) -> bool:
    """The books know better where money went. Unlike a stand-in, what gives way here is still the party's money."""
    if wanted <= accounts.unallocated(invoice):
        return False
    placed = [each for each in accounts.held(invoice) if each.by_hand]
    for allocation in reversed(placed):
        if (lacking := wanted - accounts.unallocated(invoice)) > 0:
            accounts.release(allocation)
            if (rest := allocation.amount - lacking) > 0:
                accounts.post(accounts.credits[allocation.credit_id], invoice, rest, by_hand=True)
    return bool(placed)


def _displace(accounts: Accounts, invoice: Invoice, amount: int, credit: Credit, *, only_likely: bool) -> None:
    """Stand-ins give way to the books' own record of that money."""
    for allocation in accounts.stand_ins(invoice):
        allocation.credit = accounts.credits[allocation.credit_id]
        if amount <= 0 or allocation.reversed_on:
            continue
        if not only_likely or _may_be_the_same(allocation, invoice, credit):
            accounts.shrink(allocation, min(amount, allocation.amount), replaced_by=credit)
            amount -= allocation.amount


def _may_be_the_same(allocation: Allocation, invoice: Invoice, credit: Credit) -> bool:
    stand_in = allocation.credit
    if is_from_books(allocation):
        return allows_for(allocation, invoice, credit.date)
    if stand_in.kind not in (credit.kind, Credit.Kind.INFERRED):
        return False
    if stand_in.source == TYPED:
        return not stand_in.provisional and could_be_typed_for(stand_in, credit.date)
    if stand_in.external_id and stand_in.stands_alone:  # One payment from a file of payments, whose date is exact.
        return credit.date == stand_in.date
    return credit.date <= stand_in.date
