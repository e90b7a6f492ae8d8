"""Suggests who paid each credit, and for which bills.

Each payer that a credit points to gets a weight: how strongly it points there, times how well its amount fits their
bills. A choice is sure when it outweighs all the others together, with the chance that it is none of them.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ledger.garbage import without_collecting
from ledger.importing.words import mentions
from ledger.sources.bank.matching.index import Index
from ledger.sources.bank.matching.names import Likeness, Names
from ledger.sources.bank.matching.narrations import references_in, senders_in, take_apart
from ledger.sources.bank.matching.records import Bill, Choice, Expected, Lessons, Payer, Suggestion
from ledger.sources.bank.matching.sums import ONE_BILL, Fit, best_fit, fit_of, part_shares, shares_of
from ledger.sources.bank.reading.records import Line

# How strongly each sign points to a payer, against 1 for a credit that points to nobody.
NAMED = {Likeness.SAME: 1e6, Likeness.OTHER_FORM: 1e5, Likeness.INSIDE: 100.0}
GAVE_REFERENCE, SEEN_BEFORE, BILL_CALLED, BARE_NUMBER, EXPECTED = 1e9, 1e8, 1e3, 10.0, 30.0
CHEQUE_NUMBER, LONGEST_CHEQUE_NUMBER = 1e5, 6  # So few digits may be anyone's.
# In place of a fit's weight, for an amount that is part of what they owe, and for one that is more.
PART_PAYMENT, ADVANCE = 2e-4, 2e-5
# The weight of "none of these": for a credit with no name, a round one, and one in a name that is no customer's.
NOBODY, ROUND_SUM, STRANGER = 0.002, 0.3, 0.5
ROUND = 500_00
SURE = 9  # Times the weight of everything else.
USUAL_LATENESS = 45  # Days from its due date, at which a bill is half as likely to be the one that is paid.
MOST_CHOICES = 3


@dataclass(slots=True)
class Signs:
    """What points from one credit to one payer."""

    weight: float = 1.0
    reasons: list[str] = field(default_factory=list)
    cited: list[Bill] = field(default_factory=list)

    def add(self, weight: float, reason: str) -> None:
        self.weight *= weight
        self.reasons.append(reason)


class Weighed(NamedTuple):
    weight: float
    payer: Payer
    choice: Choice
    is_whole: bool  # It pays whole bills, or is a receipt on record.
    expected: Expected | None


@without_collecting()
def suggest(lines: Sequence[Line], payers: Sequence[Payer], lessons: Lessons) -> list[Suggestion]:
    """Return a suggestion for each credit. No two sure ones pay the same money. It uses up the payers' bills."""
    matcher = Matcher(payers, lessons)
    in_order = sorted(range(len(lines)), key=lambda place: lines[place].day)
    credits = {place: matcher.read(lines[place]) for place in in_order}
    found: dict[int, Suggestion] = {}
    # The plainest go first, so that their bills no longer confuse the rest, and part payments take only what is left.
    for by_amount, parts in ((False, False), (True, False), (True, True)):
        if by_amount and not parts:
            matcher.index.list_totals()
        for place in in_order:
            if place not in found or not found[place].is_sure:
                found[place] = matcher.decide(credits[place], by_amount=by_amount, parts=parts)
    return [found[place] for place in range(len(lines))]


class Credit(NamedTuple):
    line: Line
    signs: dict[Payer, Signs]
    has_sender: bool
    not_a_customer: str  # Why it seems to be from nobody who is billed, if it does.


class Matcher:
    def __init__(self, payers: Sequence[Payer], lessons: Lessons) -> None:
        self.lessons, self.names, self.index = lessons, Names(payers), Index(payers)
        self.by_id = {payer.id: payer for payer in payers}

    def read(self, line: Line) -> Credit:
        narration = take_apart(line.narration)
        signs: defaultdict[Payer, Signs] = defaultdict(Signs)
        for reference in references_in(f"{line.narration} {line.reference}"):
            for payer in self.index.by_reference.get(reference, ()):
                weight = GAVE_REFERENCE if len(reference) > LONGEST_CHEQUE_NUMBER else CHEQUE_NUMBER
                signs[payer].add(weight, "The reference is theirs")
        named = self.names.find(narration)
        for payer, (likeness, _) in named.items():
            signs[payer].add(NAMED[likeness], "Their name is in the narration")
        senders = senders_in(narration, self.lessons.own_name)
        # A name or an account that several have paid from, such as a payment gateway's, points to none of them.
        taught = {payer for each in senders if len(seen := self.lessons.payers.get(each, ())) == 1 for payer in seen}
        for payer in filter(None, (self.by_id.get(each) for each in taught if each)):
            if payer not in named:  # A name cut short may be the next payer's too.
                signs[payer].add(SEEN_BEFORE, "This sender has paid for them before")
        for payer, bill, is_called in self.index.cited(narration):
            if (is_called or payer in signs) and bill.issued <= line.day and bill not in signs[payer].cited:
                signs[payer].weight *= 1 if signs[payer].cited else BILL_CALLED if is_called else BARE_NUMBER
                signs[payer].cited.append(bill)
        why_not = ""
        if taught == {None}:
            why_not = "You set this sender aside before"
        elif not signs and mentions([line.narration], "bank", "not_a_customer"):
            why_not = "It is the bank's own entry"
        return Credit(line, dict(signs), bool(senders), why_not)

    def decide(self, credit: Credit, *, by_amount: bool, parts: bool) -> Suggestion:
        """Try the payers that the credit points to and, `by_amount`, any whose bills it fits.

        Without `parts`, only a payment of whole bills can be sure.
        """
        line, signs = credit.line, credit.signs
        if credit.not_a_customer and not any(each.cited for each in signs.values()):
            return Suggestion((Choice(None, credit.not_a_customer),), is_sure=True)
        is_pointed = any(each.weight >= NAMED[Likeness.OTHER_FORM] for each in signs.values())
        if not (is_pointed or by_amount):
            return Suggestion()
        payers = dict.fromkeys(signs)
        if not is_pointed:
            payers |= self.index.owing(line.amount) | dict.fromkeys(self.index.expecting.get(line.amount, ()))
        weighed = (weigh(line, payer, signs.get(payer) or Signs()) for payer in payers)
        ranked = sorted(filter(None, weighed), key=lambda each: (-each.weight, each.payer.id))
        nobody = STRANGER if credit.has_sender else ROUND_SUM if line.amount % ROUND == 0 else NOBODY
        is_sure = bool(ranked) and ranked[0].weight >= SURE * (nobody + sum(each.weight for each in ranked[1:]))
        if is_sure := is_sure and (parts or ranked[0].is_whole):
            use_up(ranked[0])
        return Suggestion(tuple(each.choice for each in ranked[:MOST_CHOICES]), is_sure)


def weigh(line: Line, payer: Payer, signs: Signs) -> Weighed | None:
    """Return the likeliest account of the credit as this payer's, if there is any."""
    weight, reasons = signs.weight, list(signs.reasons)
    near = [
        each
        for each in payer.expected
        if each.currency == line.currency and each.first_day <= line.day <= each.last_day + line.lead * each.is_booked
    ]
    for each in sorted(near, key=lambda each: (each.amount != line.amount, abs(each.last_day - line.day))):
        if fit := each.shares is not None and fit_of(bills_of(each, line), line.amount, ONE_BILL, payer.rates):
            shares = tuple(share for share in shares_of(fit) if share.bill)
            choice = Choice(payer.id, sentence([*reasons, each.why]), shares, fit.deduction)
            return Weighed(weight * EXPECTED * fit.weight, payer, choice, True, each)
    if expected := next((each for each in near if each.amount == line.amount), None):
        weight *= EXPECTED
        reasons.append(expected.why)
    bills = [
        each
        for each in payer.bills
        if each.open and each.currency == line.currency and each.issued <= line.day <= each.settled_by
    ]
    cited = [
        bill for bill in signs.cited if bill.open and bill.currency == line.currency and line.day <= bill.settled_by
    ]
    if fit := best_fit(bills, cited, line.amount, payer.rates):
        is_cited = any(bill in cited for bill in fit.bills)
        reasons += ["It quotes their bill"] * is_cited + [fit_in_words(fit)]
        choice = Choice(payer.id, sentence(reasons), shares_of(fit), fit.deduction)
        lateness = abs((line.day - fit.bills[-1].due).days) / USUAL_LATENESS
        return Weighed(weight * fit.weight / (1 + lateness**2 * (not is_cited)), payer, choice, True, expected)
    if weight == 1:
        return None
    shares = part_shares([*cited, *(bill for bill in bills if bill not in cited)], line.amount)
    is_part = sum(share.amount for share in shares) == line.amount
    reasons += ["It quotes their bill"] * bool(cited) + [
        "It is part of what they owe" if is_part else "It is more than they owe"
    ]
    fitness = 1 / EXPECTED if expected else PART_PAYMENT if is_part else ADVANCE
    return Weighed(weight * fitness, payer, Choice(payer.id, sentence(reasons), shares), False, expected)


def bills_of(recorded: Expected, line: Line) -> tuple[Bill, ...]:
    """Return a payment on record as bills for a credit to fit, since the books may have it before any deduction."""
    parts = [(share.bill, share.number, share.amount) for share in recorded.shares or ()]
    parts.append((0, "", recorded.amount - sum(amount for _, _, amount in parts)))
    return tuple(Bill(pk, number, line.day, line.day, line.currency, amount) for pk, number, amount in parts if amount)


def fit_in_words(fit: Fit) -> str:
    bills = "a bill" if len(fit.bills) == 1 else f"{len(fit.bills)} bills"
    less = {"tax": ", less tax withheld", "charges": ", less a small charge", "": ""}[fit.deduction]
    return f"The amount fits {bills}{less}"


def sentence(reasons: list[str]) -> str:
    first, *others = dict.fromkeys(reasons)
    others = [reason[0].lower() + reason[1:] for reason in others]
    return ", ".join([first, *others[:-1]]) + (f", and {others[-1]}" if others else "")


def use_up(weighed: Weighed) -> None:
    if weighed.expected:
        weighed.payer.expected.remove(weighed.expected)
    if not (weighed.expected and weighed.expected.shares is not None):
        paid = {share.bill: share.amount + share.deducted for share in weighed.choice.shares}
        for bill in weighed.payer.bills:
            bill.open -= paid.get(bill.id, 0)
