"""Exact answers from the ledger. Each topic lists its facts, and sums up any group of them in one way."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from functools import partial
from importlib.resources import files
from statistics import median
from typing import Any, NamedTuple

from django.db.models import Count, Max, QuerySet, Sum

from ledger.models import Credit, Interaction, Invoice, Party, Promise, Reason
from ledger.models.base import standing
from ledger.money import format_money
from ledger.positions import timeliness
from ledger.promises import MISSED, Status
from ledger.queries.balances import BUCKETS, PartyIds, ageing_by_party, of_parties
from ledger.queries.history import billing_history, promise_verdicts
from ledger.queries.purchases import purchase_history
from ledger.queries.records import records_begin
from ledger.wording import counted, format_day, listed
from memory.asking.questions import Question, Topic
from tenants.context import current_tenant

ROWS_SHOWN = 15
_SAY = tomllib.loads((files("memory.asking") / "data/answers.toml").read_text("utf-8"))
_ABOUT_VENDORS = (Topic.ORDERED, Topic.DELIVERIES)


class Fact(NamedTuple):
    party: int
    value: int  # An amount, a number of days, or 1 for yes and 0 for no.
    kind: str = ""  # A currency or a reason.
    times: int = 1
    day: date = date.min


class Summary(NamedTuple):
    figure: str
    detail: str
    rank: tuple[float, ...]  # The highest is listed first.


@dataclass(frozen=True)
class Answer:
    sentence: str
    rows: list[tuple[Party, Summary]]
    more: int  # Parties that are counted and not listed.
    notes: list[str]
    is_about_vendors: bool


def answer(question: Question, party: Party | None) -> Answer:
    find, sum_up = _TOPICS[question.topic]
    facts, say = list(find(question, [party.pk] if party else None)), _SAY[question.topic]
    by_party = defaultdict(list)
    for fact in facts if party is None else ():
        by_party[fact.party].append(fact)
    ranked = sorted(((sum_up(own), pk) for pk, own in by_party.items()), key=lambda row: row[0].rank, reverse=True)
    if question.topic == Topic.BROKEN:
        ranked = [row for row in ranked if row[0].rank[0]]
    parties = Party.everyone.in_bulk([pk for _, pk in ranked[:ROWS_SHOWN]])
    sentence = (
        say["party" if party else "firm"].format(name=party, **sum_up(facts)._asdict()) if facts else say["nothing"]
    )
    return Answer(
        sentence,
        [(parties[pk], summary) for summary, pk in ranked[:ROWS_SHOWN]],
        len(ranked[ROWS_SHOWN:]),
        [*_caveats(question), *([say["note"]] if facts and "note" in say else [])],
        question.topic in _ABOUT_VENDORS,
    )


def _caveats(question: Question) -> Iterable[str]:
    """Say which days were counted, and which of them the books do not reach."""
    firm, (first, last) = current_tenant(), (question.period.first, question.period.last)
    if first != date.min:
        yield f"On {_day(last)}." if first == last else f"From {_day(first)} to {_day(last)}."
    if question.topic in (*_ABOUT_VENDORS, Topic.EXCUSES):
        return
    if first != date.min and (begins := records_begin()) and begins > first:
        yield f"Your records begin on {_day(begins)}."
    if firm.books_date and firm.books_date < last:
        yield f"Your books are complete up to {_day(firm.books_date)}."


def _day(day: date) -> str:
    return format_day(day, current_tenant().locale)


def _invoices(parties: PartyIds) -> QuerySet[Invoice]:
    sound = Invoice.objects.filter(standing(current_tenant().today(), "issue_date"), implied=False)
    return of_parties(sound.exclude(kind=Invoice.Kind.DRAFT), parties)


def _receipts(parties: PartyIds) -> QuerySet[Credit]:
    return of_parties(Credit.objects.filter(standing(current_tenant().today()), kind=Credit.Kind.RECEIPT), parties)


def _totals(rows: QuerySet[Any], dated: str, question: Question) -> Iterable[Fact]:
    within = rows.filter(**{f"{dated}__range": (question.period.first, question.period.last)})
    sums = within.values_list("party", "currency").annotate(Sum("amount"), Count("pk"))
    return (Fact(party, amount, currency, count) for party, currency, amount, count in sums)


def _latest(rows: QuerySet[Any], dated: str) -> Iterable[Fact]:
    day = rows.aggregate(day=Max(dated))["day"]
    found = rows.filter(**{dated: day}).values_list("party", "amount", "currency") if day else ()
    return (Fact(party, amount, currency, day=day) for party, amount, currency in found)


def _balances(question: Question, parties: PartyIds) -> Iterable[Fact]:
    columns = ["total"] if question.topic == Topic.OWED else list(BUCKETS)[1:]
    for (party, currency), line in ageing_by_party(current_tenant().today(), parties).items():
        if amount := sum(line[column] for column in columns):
            yield Fact(party, amount, currency)


def _days_late(question: Question, parties: PartyIds) -> Iterable[Fact]:
    history = billing_history(current_tenant().today(), parties)
    return (Fact(each.party_id, each.days_late) for each in history if each.paid_on and each.paid_on in question.period)


def _promises(question: Question, parties: PartyIds) -> Iterable[Fact]:
    for party, verdicts in promise_verdicts(current_tenant().today(), parties).items():
        for each in verdicts:
            if (
                each.status in (Status.KEPT, *MISSED)
                and min(each.terms.due_date, current_tenant().today()) in question.period
            ):
                yield Fact(party, (each.status == Status.KEPT) == (question.topic == Topic.PROMISES))


def _reasons(question: Question, parties: PartyIds) -> Iterable[Fact]:
    """A reason counts once a day, since a reply and the promises in it all carry it."""
    given: set[tuple[int, str, date]] = set()
    said: list[QuerySet[Any]] = [Interaction.objects.all(), Promise.objects.all()]
    for everything in said:
        rows = everything.filter(standing(question.period.last), date__gte=question.period.first, reversed_on=None)
        wanted = rows.filter(reason=question.reason) if question.reason else rows.exclude(reason="")
        given.update(of_parties(wanted, parties).values_list("party", "reason", "date"))
    return (Fact(party, 1, reason, day=day) for party, reason, day in sorted(given))


def _orders(question: Question, parties: PartyIds) -> Iterable[Fact]:
    for each in purchase_history(current_tenant().today(), parties):
        if question.topic == Topic.DELIVERIES:
            if each.ended_on and each.ended_on in question.period and each.days_late is not None:
                yield Fact(each.party_id, not each.days_late)
        elif each.amount is not None and each.order_date in question.period and not (each.failed or each.withdrawn):
            yield Fact(each.party_id, each.amount, each.currency)


def _money(facts: list[Fact], noun: str = "") -> Summary:
    """Currencies are never added. The firm's own comes first, and decides the order of a list."""
    firm, totals = current_tenant(), Counter[str]()
    for fact in facts:
        totals[fact.kind] += fact.value
    currencies = sorted(totals, key=lambda currency: (currency != firm.currency, currency))
    figure = listed([format_money(totals[currency], currency, firm.locale) for currency in currencies])
    day = max(fact.day for fact in facts)
    detail = counted(sum(fact.times for fact in facts), noun) if noun else _day(day) if day != date.min else ""
    return Summary(figure, detail, (totals[firm.currency], totals[currencies[-1]]))


def _share(facts: list[Fact], noun: str) -> Summary:
    yes = sum(fact.value for fact in facts)
    return Summary(f"{yes:,} of {counted(len(facts), noun)}", "", (yes, yes / len(facts)))


def _punctuality(facts: list[Fact]) -> Summary:
    usual = round(median(fact.value for fact in facts))
    late = _share([fact._replace(value=timeliness(fact.value) == "late") for fact in facts], "invoice")
    detail = _SAY[Topic.LATENESS]["detail"][timeliness(usual)].format(days=counted(abs(usual), "day"))
    return Summary(late.figure, detail, (usual,))


def _tally(facts: list[Fact]) -> Summary:
    counts = Counter(fact.kind for fact in facts).most_common()
    detail = "; ".join(f"{Reason(reason).label}{f' ({times})' if len(counts) > 1 else ''}" for reason, times in counts)
    latest = max(fact.day for fact in facts)
    return Summary(counted(len(facts), "time"), f"{detail}. Last on {_day(latest)}", (len(facts), latest.toordinal()))


_TOPICS: dict[Topic, tuple[Callable[[Question, PartyIds], Iterable[Fact]], Callable[[list[Fact]], Summary]]] = {
    Topic.SALES: (lambda asked, of: _totals(_invoices(of), "issue_date", asked), partial(_money, noun="invoice")),
    Topic.PAID: (lambda asked, of: _totals(_receipts(of), "date", asked), partial(_money, noun="payment")),
    Topic.OWED: (_balances, _money),
    Topic.OVERDUE: (_balances, _money),
    Topic.LAST_PAYMENT: (lambda _, of: _latest(_receipts(of), "date"), _money),
    Topic.LAST_PURCHASE: (lambda _, of: _latest(_invoices(of), "issue_date"), _money),
    Topic.LATENESS: (_days_late, _punctuality),
    Topic.PROMISES: (_promises, partial(_share, noun="promise")),
    Topic.BROKEN: (_promises, partial(_share, noun="promise")),
    Topic.EXCUSES: (_reasons, _tally),
    Topic.ORDERED: (_orders, partial(_money, noun="order")),
    Topic.DELIVERIES: (_orders, partial(_share, noun="order")),
}
