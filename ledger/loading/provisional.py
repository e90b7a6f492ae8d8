"""Payments typed into Munshi give way to the same money when it arrives from the books."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Q, Sum

from ledger.loading.load import Arrival, Load, Statement
from ledger.models import Credit, Invoice
from ledger.models.base import TYPED
from ledger.posting import UNPLACED, cancel, copy_of, post_allocation, release, unallocated

EARLIER_IN_BOOKS = timedelta(days=7)  # How long before the typed date the books may put the same payment.
BOOKED_WITHIN = timedelta(days=45)  # A credit note or a write-off may wait for the next month's closing.
_FOUND = "Replaced by the same money from the books"

ByLikeness = dict[tuple[object, ...], list[Credit]]


@dataclass(frozen=True)
class Typed:
    receipt: Credit
    displaced: dict[Invoice, int]  # Its allocations to invoices that the file has new money for.
    invoice_ids: set[int]  # All that it was allocated to.


def _leeway(credit: Credit) -> timedelta:
    return EARLIER_IN_BOOKS if credit.kind == Credit.Kind.RECEIPT else BOOKED_WITHIN


def could_be_typed_for(typed: Credit, day: date) -> bool:
    """For one that is not provisional: whether what the books put on that day could be it."""
    return abs(typed.date - day) <= _leeway(typed)


def may_be_in_books(receipt: Credit) -> bool:
    """Whether the books brought the same amount at about the same time, before this was typed."""
    first, last = receipt.date - _leeway(receipt), receipt.date + _leeway(receipt)
    near = Q(date__range=(first, last)) | Q(earliest_date__lte=receipt.date, date__gte=receipt.date)
    imported = receipt.party.credits.filter(near, currency=receipt.currency, reversed_on=None)
    if receipt.kind != Credit.Kind.RECEIPT:
        imported = imported.exclude(kind=Credit.Kind.RECEIPT)
    by_day = defaultdict(list)  # A list of balances shows one payment as a part on each of its invoices.
    for day, amount in imported.exclude(source=TYPED).exclude(replaces__source=TYPED).values_list("date", "amount"):
        by_day[day].append(amount)
    return any(receipt.amount in (*amounts, sum(amounts)) for amounts in by_day.values())


def set_aside_provisional(statements: list[Statement], paid: Iterable[Invoice] = ()) -> list[Typed]:
    """Free the invoices that the file says more has been paid on, so that the books' money goes in first."""
    stated = {statement.invoice.pk: statement for statement in statements}
    stated |= {invoice.pk: Statement(invoice, invoice.amount, None, None) for invoice in paid}
    typed = []
    for receipt in Credit.objects.filter(provisional=True, reversed_on=None).order_by("date", "pk"):
        allocations = list(receipt.allocations.filter(reversed_on=None))
        displaced: dict[Invoice, int] = defaultdict(int)
        for allocation in allocations:
            if (statement := stated.get(allocation.invoice_id)) and statement.settled > _confirmed(statement.invoice):
                displaced[statement.invoice] += allocation.amount
                release(allocation, reason="The books show a payment")
        typed.append(Typed(receipt, displaced, {allocation.invoice_id for allocation in allocations}))
    return typed


def _confirmed(invoice: Invoice) -> int:
    confirmed = invoice.allocations.filter(reversed_on=None, credit__provisional=False)
    total: int = confirmed.aggregate(total=Sum("amount", default=0))["total"]
    return total


def restore_provisional(load: Load, typed: list[Typed], new_money: list[tuple[Credit, Invoice]]) -> None:
    """Retire what the books now show, and put the rest back."""
    arrivals = defaultdict(list)
    for credit, invoice in new_money if typed else []:
        arrivals[credit.party_id, credit.currency].append(Arrival(credit, invoice.pk, credit.amount))
    for arrival in load.arrivals if typed else []:
        arrivals[arrival.credit.party_id, arrival.credit.currency].append(arrival)
    # Exact matches first, so that a near miss cannot take another receipt's money.
    inexact = [each for each in typed if not _match_exactly(load, each, arrivals[_account(each)])]
    for each in inexact:
        _match_by_invoice(load, each, arrivals[_account(each)])


def _account(typed: Typed) -> tuple[int, str]:
    return typed.receipt.party_id, typed.receipt.currency


def _recent(receipt: Credit, arrivals: list[Arrival]) -> list[Arrival]:
    return [each for each in arrivals if each.unmatched and each.credit.date >= receipt.date - EARLIER_IN_BOOKS]


def _cash(arrivals: list[Arrival]) -> list[Arrival]:
    """What a fall in a balance implies may be cash too."""
    return [each for each in arrivals if each.credit.kind != Credit.Kind.CREDIT_NOTE]


def _match_exactly(load: Load, typed: Typed, arrivals: list[Arrival]) -> bool:
    """The same amount, as one payment or one day's payments, whichever invoices the books gave it to."""
    recent = sorted(_recent(typed.receipt, arrivals), key=lambda each: each.invoice_id not in typed.invoice_ids)
    cash = _cash(recent)
    by_credit, by_day = defaultdict(list), defaultdict(list)
    for arrival in cash:
        by_day[arrival.credit.date].append(arrival)
        by_credit[arrival.credit.pk].append(arrival)
    # A person may type what a payment settled, with the tax that was withheld from it.
    notes = [each for each in recent if each.credit.kind == Credit.Kind.CREDIT_NOTE]
    gross = [paid + [each for each in notes if each.credit.date == day] for day, paid in by_day.items()]
    for group in [*by_credit.values(), *([arrival] for arrival in cash), *by_day.values(), *gross]:
        if sum(arrival.unmatched for arrival in group) == typed.receipt.amount:
            for arrival in group:
                arrival.unmatched = 0
            _retire(load, typed.receipt, group[0].credit)
            return True
    return False


def _match_by_invoice(load: Load, typed: Typed, arrivals: list[Arrival]) -> None:
    """Money on the same invoices is the same money. Any other difference is for a person to judge."""
    receipt, left = typed.receipt, typed.receipt.amount
    recent = _cash(_recent(receipt, arrivals))
    shares = dict(typed.displaced)
    successor = None
    for arrival in recent:
        if arrival.invoice_id in typed.invoice_ids and (matched := min(left, arrival.unmatched)):
            arrival.unmatched -= matched
            left, successor = left - matched, arrival.credit
    if successor:
        for allocation in receipt.allocations.filter(reversed_on=None).select_related("invoice"):
            shares[allocation.invoice] = shares.get(allocation.invoice, 0) + allocation.amount
        _retire(load, receipt, successor)
        if not left:
            return
        receipt = copy_of(receipt, left)
    if successor or recent or shares:
        receipt.doubtful = True
        receipt.save()
        load.counts["typed payments to review"] += 1
    # Invoices that the books say nothing new about have the better claim to what is left.
    for invoice in sorted(shares, key=lambda invoice: invoice in typed.displaced):
        if (share := min(shares[invoice], unallocated(invoice), unallocated(receipt))) > 0:
            post_allocation(receipt, invoice, share)


def retire_typed_twins(load: Load, documents: list[Credit]) -> None:
    """Credit notes and write-offs typed in, and payments typed before any import, give way to an exact match."""
    _retire_twins(load, _standing_typed(provisional=False), documents)


def retire_bounced_twins(load: Load, documents: list[Credit]) -> None:
    """A cheque may have bounced before the books first show it. A payment typed after that is another one."""
    cheques = {each: each.reversed_on for each in documents if each.reversed_on and each.kind == Credit.Kind.RECEIPT}
    typed = _typed_receipts(cheques)
    for cheque, bounced_on in cheques.items():
        if not (twin := _twin_of(cheque, typed)):
            continue
        if max(twin.date, cheque.date) < bounced_on:
            typed[_likeness(cheque)].remove(twin)
            cancel(twin, reason=_FOUND, replaced_by=cheque)
            load.counts["typed payments found in the books"] += 1
        elif bounced_on in (twin.date, cheque.date):  # Paid again that day, perhaps, or only entered by mistake.
            twin.provisional = twin.doubtful = True
            twin.save(update_fields=["provisional", "doubtful"])
            load.counts["typed payments to review"] += 1


def follow_corrections(load: Load, were: dict[Credit, int]) -> None:
    """Of receipts that the books now give another amount. `were` has what each was before."""
    were = {each: was for each, was in were.items() if each.kind == Credit.Kind.RECEIPT and not each.reversed_on}
    replaced = defaultdict(list)
    for credit in Credit.objects.filter(source=TYPED, replaced_by__in=list(were)):
        replaced[credit.replaced_by_id].append(credit.recorded_at)
    _retire_twins(load, _typed_receipts(were), (each for each in were if each.pk not in replaced))
    for receipt, was in were.items():
        if receipt.pk in replaced and receipt.amount > was:
            _make_up(load, receipt, receipt.amount - was, replaced[receipt.pk])


def _make_up(load: Load, receipt: Credit, rise: int, typed_at: list[datetime]) -> None:
    """What the books fell short by is a copy of the typed payment, and so was recorded at the same moment."""
    alike = Credit.objects.filter(source=TYPED, party=receipt.party_id, currency=receipt.currency, reversed_on=None)
    for shortfall in alike.filter(recorded_at__in=typed_at, provisional=True).order_by("pk"):
        if rise <= 0:
            return
        placed = list(shortfall.allocations.filter(reversed_on=None).select_related("invoice"))
        _retire(load, shortfall, receipt)
        if (rise := rise - shortfall.amount) < 0:
            rest = copy_of(shortfall, -rise)
            rest.save()
            for each in placed:
                if share := min(each.amount, unallocated(each.invoice), unallocated(rest)):
                    post_allocation(rest, each.invoice, share)


def _typed_receipts(like: Iterable[Credit]) -> ByLikeness:
    """Of the same parties."""
    return _standing_typed(kind=Credit.Kind.RECEIPT, party__in={each.party_id for each in like})


def _standing_typed(**conditions: object) -> ByLikeness:
    typed = defaultdict(list)
    for credit in Credit.objects.filter(source=TYPED, reversed_on=None, **conditions).order_by("date", "pk"):
        typed[_likeness(credit)].append(credit)
    return typed


def _twin_of(document: Credit, typed: ByLikeness) -> Credit | None:
    return next((each for each in typed.get(_likeness(document), []) if could_be_typed_for(each, document.date)), None)


def _retire_twins(load: Load, typed: ByLikeness, documents: Iterable[Credit]) -> None:
    for document in documents if typed else []:
        if twin := _twin_of(document, typed):
            typed[_likeness(document)].remove(twin)
            _retire(load, twin, document)


def _likeness(credit: Credit) -> tuple[object, ...]:
    return credit.party_id, credit.currency, credit.amount, credit.kind == Credit.Kind.RECEIPT


def _retire(load: Load, receipt: Credit, successor: Credit) -> None:
    """Where the books do not say what the money was for, the person's word on that stands."""
    is_unplaced = successor.statement_digest == UNPLACED
    placed = list(receipt.allocations.filter(reversed_on=None).select_related("invoice")) if is_unplaced else []
    cancel(receipt, reason=_FOUND, replaced_by=successor)
    for each in placed:
        if share := min(each.amount, unallocated(successor)):
            post_allocation(successor, each.invoice, share, by_hand=True)
    load.counts["typed payments found in the books"] += 1
