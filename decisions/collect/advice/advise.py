"""This module works out one customer's advice from the figures, and then lets memory and the playbook adjust it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median

from decisions.adjustments import Adjustment
from decisions.collect.advice.answers import Answer, Bill, Debt, Hold, HoldKind, Situation
from decisions.collect.advice.asking import asks, missed_instalments, to_chase
from decisions.collect.advice.drafts import addressee
from decisions.collect.advice.figures import Stance, answer, from_figures, in_focus, priority_of, stake
from decisions.collect.advice.from_memory.precedents import adjust_for_precedents, awaits_memory
from decisions.collect.advice.from_memory.promise_record import PromiseRecord
from decisions.collect.advice.from_memory.reflection import adjust_for_insight
from decisions.collect.advice.from_memory.responses import adjust_for_responses
from decisions.collect.advice.holds import call_back_is_due, find_hold
from decisions.collect.advice.inputs import Account, Firm
from decisions.collect.advice.lapsed_holds import lapsed_dispute, unseen_payment
from decisions.collect.advice.playbook import follow_rules, soften_if_slipping, tested_figures
from decisions.forecasting.outlook import Outlook
from ledger.rules.positions import HABIT_INVOICES, timeliness
from ledger.wording import counted, listed
from memory.playbook.rules import in_force, tips

METHOD = "collect-3"  # Stored with each decision. Change it whenever the same inputs would give other advice.

_NOTHING_GOES = (
    HoldKind.OPT_OUT,
    HoldKind.ALARM,
    HoldKind.NEVER_CHASE,
    HoldKind.REVIEW,
    HoldKind.SYNCING,
)  # Not even what they asked for.


@dataclass(frozen=True)
class Advice:
    situation: Situation
    figures_alone: Answer
    with_memory: Answer
    adjustments: list[Adjustment]
    steps: list[str]
    reason: str
    gist: str  # The reason, for a list that shows the amount beside it. Empty where a hold is the reason.
    asked: dict[str, int]  # What a reminder would ask for, by currency.
    stake: int
    days_overdue: int
    call_back_due: bool
    about: list[int]  # The invoices in focus.
    outlooks: list[Outlook]  # With memory: one for each bill.


def advise(account: Account, firm: Firm) -> Advice:
    plain, record = from_figures(account, firm), PromiseRecord(account, firm)
    figures_alone = answer(plain, account, firm)

    recorded, adjustments = record.adjust(plain)
    recorded, more = adjust_for_responses(recorded, account, firm, settled=record.unreliable)
    adjustments += more
    recalled, more = adjust_for_precedents(recorded, account, firm)
    adjustments += more
    priority = figures_alone.priority if recalled == plain else priority_of(recalled, account, firm)
    dated = [adjustment for adjustment in adjustments if adjustment.moved == "expected date"]
    if priority != figures_alone.priority and dated:
        because = "That changes how much of the money would come this week unasked."
        change = f"{priority} instead of {figures_alone.priority}"
        adjustments.append(dated[-1].model_copy(update={"moved": "priority", "change": change, "because": because}))
    else:
        priority = figures_alone.priority
    decided = {adjustment.moved for adjustment in adjustments} | ({"tone", "channel"} if record.unreliable else set())
    informed, priority, more = adjust_for_insight(recalled, priority, account, decided=decided)
    adjustments += more
    informed, more = soften_if_slipping(informed, account)
    adjustments += more
    figures = tested_figures(account, firm)
    informed, hold, more = follow_rules(informed, account, find_hold(account, firm), in_force(firm.guidance, figures))
    adjustments += more

    # Most customers have said nothing, and need not be worked out again.
    with_memory = figures_alone if informed == plain else answer(informed, account, firm)
    plain_days = tuple(forecast.day for forecast in figures_alone.forecasts)
    stances = {"record": recorded, "precedents": recalled}
    days_after = {source: plain_days if stance == plain else _days(stance, firm) for source, stance in stances.items()}
    situation = _situation(account, firm, hold, tips(firm.guidance, figures), informed)
    own_hold = hold if hold and not _is_firm_wide(hold, account, firm) else None
    reason, gist = (own_hold.reason, "") if own_hold else _reason(account, firm, record)
    return Advice(
        situation=situation,
        figures_alone=figures_alone,
        with_memory=with_memory.model_copy(update={"priority": priority, "days_after": days_after}),
        adjustments=adjustments,
        steps=_steps(account, firm),
        reason=f"Send what they asked for: “{situation.to_send}” {reason}" if situation.to_send else reason,
        gist="" if situation.to_send else gist,
        asked=dict(to_chase(account, firm)),
        stake=stake(informed, account, firm),
        days_overdue=max(account.items[0].days_overdue(firm.as_of), 0),
        call_back_due=call_back_is_due(account, firm),
        about=sorted({item.invoice_id for item in in_focus(account, firm)}),
        outlooks=[forecast.outlook for forecast in informed.forecasts],
    )


def _is_firm_wide(hold: Hold, account: Account, firm: Firm) -> bool:
    """Say whether the reason is the whole firm's, which the plan gives once and not on every row."""
    return hold.kind == HoldKind.STALE_BOOKS and account.books_date == firm.books_date


def _days(stance: Stance, firm: Firm) -> tuple[date, ...]:
    return tuple(firm.as_of + timedelta(forecast.outlook.days_until(0.5)[0]) for forecast in stance.forecasts)


def _steps(account: Account, firm: Firm) -> list[str]:
    paid = counted(len(account.days_late), "invoice")
    steps = [f"Forecast from the {paid} that they have paid, and from how all your customers pay."]
    if account.promises:
        steps.append(
            f"Checked {counted(len(account.promises), 'promise')} against the books to {firm.day(account.books_date)}."
        )
    if account.precedents:
        steps.append(f"Compared their latest words with {counted(len(account.precedents), 'earlier remark')}.")
    if account.insight:
        steps.append("Read their profile.")
    return steps


def _situation(account: Account, firm: Firm, hold: Hold | None, plays: tuple[str, ...], stance: Stance) -> Situation:
    debts = []
    for currency in sorted({item.currency for item in account.items}):
        items = [item for item in account.items if item.currency == currency]
        debts.append(
            Debt(
                currency=currency,
                invoices=len({item.invoice_id for item in items}),
                open_amount=sum(item.open_amount for item in items),
                overdue_amount=sum(item.open_amount for item in items if item.days_overdue(firm.as_of) > 0),
                unapplied=sum(credit.amount for credit in account.credits if credit.currency == currency),
            )
        )
    bills = [
        Bill(
            invoice_id=ask.item.invoice_id,
            number=ask.item.number,
            issue_date=ask.item.issue_date,
            due_date=ask.item.due_date,
            due_assumed=ask.item.due_assumed,
            currency=ask.item.currency,
            open_amount=ask.item.open_amount,
            basis=forecast.basis,
            disputed=ask.disputed,
            withheld=ask.withheld,
            claimed=ask.claimed,
            deferred=ask.deferred,
        )
        for ask, forecast in zip(asks(account, firm), account.forecasts, strict=True)
    ]
    requests = [] if hold and hold.kind in _NOTHING_GOES else account.told_of("request")
    return Situation(
        debts=tuple(debts),
        bills=tuple(bills),
        hold=hold,
        awaits_memory=awaits_memory(account, firm),
        tips=plays,
        to_send=" ".join(dict.fromkeys(request.note or "See their page." for request in requests)),
        is_doubtful=bool(account.told_of("alarm")),
        addressee=addressee(account, stance.channel, stance.tone),
        has_address=bool(account.contacts),
    )


def _reason(account: Account, firm: Firm, record: PromiseRecord) -> tuple[str, str]:
    """Say why they are to be chased, with the amount and then without it."""
    amounts = " and ".join(firm.money(amount, currency) for currency, amount in to_chase(account, firm).items())
    asked = asks(account, firm)
    ages = {ask.item.days_overdue(firm.as_of) for ask in asked if ask.amount}
    subject, debt = f"{amounts} is", f"{'up to ' if len(ages) > 1 else ''}{counted(max(ages), 'day')} overdue"
    aside = {
        "what they dispute": any(ask.disputed for ask in asked),
        "likely TDS": any(ask.withheld for ask in asked),
        "what they say is paid": any(ask.claimed for ask in asked),
        "unapplied money": bool(account.credits),
    }
    if names := [name for name, applies in aside.items() if applies]:
        debt += f", after {listed(names)}"
    if missed := missed_instalments(account):
        days = listed([firm.day(verdict.terms.due_date) for verdict in missed])
        subject, debt = f"{amounts} of their plan is unpaid, and was", f"promised by {days}"
    before = ["You meant to call back"] if call_back_is_due(account, firm) else []
    history, habit = list(_history(account, firm)), _habit(account.days_late)
    promises = [record.summary.lower()] if record.summary else []
    reason = "; ".join([*before, f"{subject} {debt}", *history, habit, *promises]) + "."
    return reason, " · ".join([*before, debt, *history, *promises, habit])


def _history(account: Account, firm: Firm) -> Iterator[str]:
    if dispute := lapsed_dispute(account, firm):
        yield f"their dispute of {firm.day(dispute.day)} ran out unresolved"
    if told := unseen_payment(account, firm):
        amount = f" of {firm.money(told.amount, told.currency)}" if told.amount else ""
        if told.payable_on:
            yield f"their cheque{amount} dated {firm.day(told.payable_on)} is not in the books"
        else:
            yield f"the payment{amount} that they reported on {firm.day(told.day)} is not in the books"


def _habit(days_late: list[int]) -> str:
    if len(days_late) < HABIT_INVOICES:
        return "little payment history" if days_late else "no payment history"
    usual = round(median(days_late))
    habit = timeliness(usual)
    return "usually pays on time" if habit == "on_time" else f"usually pays {counted(abs(usual), 'day')} {habit}"
