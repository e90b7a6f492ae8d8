"""Enters what a person has decided about bank lines. Each line is a report of its own, which undoing withdraws."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ledger.actions.announcing import announce_for
from ledger.actions.guards import lock_account
from ledger.changes import TidyingChange
from ledger.intake.actions import enter_each, withdraw
from ledger.intake.records import BANK, RETURNED, Kind, Listing, Money, Records, Share, Void, derived_key, key_of
from ledger.intake.redacting import ERASED
from ledger.models import BankLine, BankMatch, Credit, Erasure, Invoice, Promise
from ledger.queries.books_dates import has_books
from ledger.rules.promises import CHEQUE_CLEARS_WITHIN
from ledger.rules.withholding import TDS_REASON
from ledger.sources.bank.erasing import blank_bank_lines
from ledger.sources.bank.matching import records as matching
from ledger.sources.bank.matching.narrations import is_cheque, references_in
from tenants.changes import record_change
from tenants.context import current_tenant, lock
from tenants.errors import MunshiError

BANK_LINES = "bank lines"  # A lock, held by whatever adds or decides a line.
CHARGES_REASON = "Bank charges or rounding"
# The books may date a cheque from when it was handed over, and a transfer from the night before it was credited.
TRANSFER_ARRIVES_WITHIN = timedelta(days=1)

State = BankLine.State


@dataclass(frozen=True, slots=True)
class Part:
    """One customer's part of a credit. What its shares leave stays on their account."""

    party: int
    amount: int
    shares: tuple[matching.Share, ...] = ()
    is_tax: bool = False


@dataclass(frozen=True, slots=True)
class Decision:
    """What a person chose for one line."""

    line: int
    parts: tuple[Part, ...]  # With none, nothing is entered.
    was_sure: bool = False
    is_booked: bool = False  # It has no parts, since the books' balances already allow for it.


def booking_lead(line: BankLine) -> timedelta:
    """Return how long before the bank's date the books may have dated the same money."""
    return CHEQUE_CLEARS_WITHIN if is_cheque(line.narration) else TRANSFER_ARRIVES_WITHIN


@transaction.atomic
def decide(decisions: Sequence[Decision]) -> int:
    """Enter the decisions, and return how many were new. A line that was decided meanwhile is left alone."""
    lock(BANK_LINES)
    waiting = BankLine.objects.filter(state=State.WAITING).in_bulk([decision.line for decision in decisions])
    fresh = {waiting[decision.line]: decision for decision in decisions if decision.line in waiting}
    parts = [part for decision in fresh.values() for part in decision.parts]
    parties = {part.party for part in parts}
    for party in sorted(parties, reverse=True):
        lock_account(party)
    invoices = Invoice.objects.in_bulk([share.bill for part in parts for share in part.shares])
    for line, decision in fresh.items():
        _check(line, decision, invoices)
    is_provisional = has_books()
    listings = {
        line: {part.party: _records(line, part, invoices, is_provisional=is_provisional) for part in decision.parts}
        for line, decision in fresh.items()
    }
    _enter(listings, sure={line for line, decision in fresh.items() if decision.was_sure})
    booked = [line.pk for line, decision in fresh.items() if decision.is_booked]
    BankLine.objects.filter(pk__in=booked, state=State.SET_ASIDE).update(state=State.BOOKED)
    BankMatch.objects.bulk_create(
        BankMatch(
            line=line,
            party_id=part.party,
            amount=part.amount,
            key=_key(line, part),
            bills=[[invoices[share.bill].number, share.amount, share.deducted] for share in part.shares],
            is_tax=part.is_tax,
        )
        for line, decision in fresh.items()
        for part in decision.parts
    )
    returned = enter_returns()
    for party in Erasure.objects.filter(party__in=parties | returned).values_list("party", flat=True):
        blank_bank_lines(party, (), ERASED)
    announce_promises(parties | returned)
    return len(fresh)


def _check(line: BankLine, decision: Decision, invoices: dict[int, Invoice]) -> None:
    parts = decision.parts
    if parts and (line.is_return or sum(part.amount for part in parts) != line.amount):
        raise MunshiError("The parts must add up to the credit.")
    if len({part.party for part in parts}) < len(parts):
        raise MunshiError("Give each customer one part.")
    for part in parts:
        if not 0 <= sum(share.amount for share in part.shares) <= part.amount > 0:
            raise MunshiError("A customer's bills cannot get more than their part of the credit.")
        for invoice in (invoices.get(share.bill) for share in part.shares):
            if (
                not invoice
                or invoice.reversed_on
                or (invoice.party_id, invoice.currency) != (part.party, line.currency)
            ):
                raise MunshiError("One of those bills has just changed. Look at the line again.")


def _key(line: BankLine, part: Part) -> int:
    return key_of("bank line", line.pk, part.party)


def _records(line: BankLine, part: Part, invoices: dict[int, Invoice], *, is_provisional: bool) -> Records:
    """Return the receipt, and a write-off for what was deducted from each bill."""
    key, keys = _key(line, part), {share.bill: tuple(invoices[share.bill].keys) for share in part.shares}
    receipt = Money(
        key=key,
        kind=Kind.RECEIPT,
        date=line.date,
        currency=line.currency,
        amount=part.amount,
        number=max(sorted(references_in(line.narration.upper())), key=len, default=line.reference).upper()[:100],
        shares=tuple(Share(keys=keys[share.bill], amount=share.amount) for share in part.shares if share.amount),
        provisional=is_provisional,
        booked_from=line.date - booking_lead(line),
        origin=(BANK, None),
    )
    deductions = (
        Money(
            key=derived_key(key, place),
            kind=Kind.WRITE_OFF,
            date=max(line.date, invoices[share.bill].issue_date),
            currency=line.currency,
            amount=share.deducted,
            reason=TDS_REASON if part.is_tax else CHARGES_REASON,
            shares=(Share(keys=keys[share.bill], amount=share.deducted),),
            goes_with=key,
            origin=(BANK, None),
        )
        for place, share in enumerate(part.shares)
        if share.deducted
    )
    return Records(credits=[receipt, *deductions])


def _enter(listings: dict[BankLine, Listing], sure: Collection[BankLine]) -> None:
    """Mark the lines as decided. One with an empty listing is set aside."""
    matched = [line for line, listing in listings.items() if listing]
    reports = dict(zip(matched, enter_each([listings[line] for line in matched]), strict=True))
    for line in listings:
        line.state, line.report = State.MATCHED if line in reports else State.SET_ASIDE, reports.get(line)
        line.was_sure, line.decided_at = line in sure, timezone.now()
        record_change(TidyingChange.BANK_LINE_DECIDED, line, amount=line.amount, currency=line.currency)
    BankLine.objects.bulk_update(listings, ["state", "report", "was_sure", "decided_at"])


def enter_returns() -> set[int]:
    """Enter each return whose deposit has been decided. Return the customers whose bills it reopens."""
    paired = BankLine.objects.filter(state=State.WAITING, returns__state__in=(State.MATCHED, State.SET_ASIDE))
    taken_back = {line: list(BankMatch.objects.filter(line=line.returns_id or 0)) for line in paired}
    return _take_back(taken_back, sure=taken_back)


@transaction.atomic
def return_payment(*, line: BankLine, credit: Credit) -> None:
    """Record that a return with no deposit of its cheque's number takes back this payment."""
    lock(BANK_LINES)
    if not BankLine.objects.filter(pk=line.pk, state=State.WAITING, is_return=True).exists():
        return
    lock_account(credit.party_id)
    if (credit.kind, credit.amount, credit.currency) != (Credit.Kind.RECEIPT, line.amount, line.currency):
        raise MunshiError("That is not a payment of the same amount.")
    match = BankMatch(party_id=credit.party_id, amount=credit.amount, key=credit.keys[0])
    announce_promises(_take_back({line: [match]}, sure=()))


def _take_back(matches: dict[BankLine, list[BankMatch]], sure: Collection[BankLine]) -> set[int]:
    listings: dict[BankLine, Listing] = {line: {} for line in matches}
    for line, own in matches.items():
        for match in own:  # After a merge, one customer may have two parts.
            listings[line].setdefault(match.party_id, Records()).voids += _voids(line, match)
    _enter(listings, sure)
    made = BankMatch.objects.bulk_create(
        BankMatch(line=line, party_id=match.party_id, amount=match.amount, key=match.key)
        for line, own in matches.items()
        for match in own
    )
    return {match.party_id for match in made}


def _voids(line: BankLine, match: BankMatch) -> list[Void]:
    """Return the voids that take back a returned payment.

    Where the books show only a lower balance for the money, that settlement is taken back too.
    """
    credit = Credit.objects.filter(party=match.party_id, keys__contains=[match.key], replaced_by__kind=Kind.INFERRED)
    settled = credit.filter(replaced_by__amount__lte=match.amount + match.deducted).values_list(
        "replaced_by__keys", flat=True
    )
    return [Void(keys=tuple(keys), on=line.date, reason=RETURNED) for keys in ([match.key], *settled)]


@transaction.atomic
def undo_line(*, line: BankLine) -> None:
    """Make a line wait again, with any return of it, and forget what it taught about its sender."""
    lock(BANK_LINES)
    parties: set[int] = set()
    decided = BankLine.objects.exclude(state=State.WAITING)
    for undone in (*decided.filter(returns=line), *decided.filter(pk=line.pk)):
        if undone.report:
            parties |= withdraw(undone.report).parties | set(undone.matches.values_list("party", flat=True))
        undone.matches.all().delete()
        undone.state, undone.report, undone.was_sure, undone.decided_at = State.WAITING, None, False, None
        undone.returns = None if undone.pk == line.pk else undone.returns  # Or it would be entered again at once.
        undone.save()
        record_change(TidyingChange.BANK_LINE_UNDONE, undone, amount=undone.amount, currency=undone.currency)
    announce_promises(parties)


def announce_promises(parties: set[int]) -> None:
    """Announce these customers, and those with a promise that the bank may now show to be kept or broken."""
    firm = current_tenant()
    due = Promise.objects.filter(reversed_on=None, due_date__range=(firm.books_cover(firm.today()), firm.today()))
    announce_for(parties | set(due.values_list("party", flat=True)))
