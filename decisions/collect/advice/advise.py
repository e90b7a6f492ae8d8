from dataclasses import dataclass
from statistics import median

from decisions.adjustments import Adjustment
from decisions.collect.advice.answers import Answer, Bill, Debt, Situation
from decisions.collect.advice.figures import Stance, answer, from_figures, stake
from decisions.collect.advice.holds import call_back_is_due, find_hold, to_chase
from decisions.collect.advice.inputs import Account, Firm
from decisions.collect.advice.promise_record import PromiseRecord
from ledger.positions import HABIT_INVOICES, timeliness
from ledger.wording import counted

METHOD = "collect-1"  # Stored with each decision. Change it whenever the same inputs would give other advice.


@dataclass(frozen=True)
class Advice:
    situation: Situation
    figures_alone: Answer
    with_memory: Answer
    adjustments: list[Adjustment]
    steps: list[str]
    reason: str
    stake: int
    days_overdue: int
    call_back_due: bool


def advise(account: Account, firm: Firm) -> Advice:
    plain = from_figures(account, firm)
    record = PromiseRecord(account, firm)
    informed, adjustments = record.adjust(plain)
    figures_alone, with_memory = answer(plain, account, firm), answer(informed, account, firm)
    if adjustments and with_memory.priority != figures_alone.priority:
        change = f"{with_memory.priority} instead of {figures_alone.priority}"
        because = "That changes how much of the money would come this week unasked."
        adjustments.append(
            adjustments[0].model_copy(update={"moved": "priority", "change": change, "because": because})
        )
    situation = _situation(account, firm, plain)
    return Advice(
        situation=situation,
        figures_alone=figures_alone,
        with_memory=with_memory,
        adjustments=adjustments,
        steps=[
            f"Forecast {counted(len(account.items), 'open amount')} from {counted(len(account.days_late), 'invoice')} "
            f"that they paid, and {sum(firm.baseline.days_late.values()):,} paid by all customers.",
            f"Checked {counted(len(account.promises), 'promise')} against the books up to {firm.day(firm.books_date)}.",
            "Checked for reasons not to chase.",
        ],
        reason=situation.hold.reason if situation.hold else _reason(account, firm, record),
        stake=stake(informed, account, firm),
        days_overdue=max(account.items[0].days_overdue(firm.as_of), 0),
        call_back_due=call_back_is_due(account, firm),
    )


def _situation(account: Account, firm: Firm, stance: Stance) -> Situation:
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
        Bill(basis=forecast.basis, **{name: getattr(item, name) for name in Bill.model_fields.keys() - {"basis"}})
        for item, forecast in zip(account.items, stance.forecasts, strict=True)
    ]
    return Situation(debts=tuple(debts), bills=tuple(bills), hold=find_hold(account, firm))


def _reason(account: Account, firm: Firm, record: PromiseRecord) -> str:
    amounts = " and ".join(firm.money(amount, currency) for currency, amount in to_chase(account, firm).items())
    ages = {item.days_overdue(firm.as_of) for item in account.items if firm.is_chaseable(item)}
    debt = f"{amounts} is {'up to ' if len(ages) > 1 else ''}{counted(max(ages), 'day')} overdue"
    clauses = [debt, _habit(account.days_late)]
    if call_back_is_due(account, firm):
        clauses.insert(0, "You meant to call back")
    if record.summary:
        clauses.append(record.summary.lower())
    return "; ".join(clauses) + "."


def _habit(days_late: list[int]) -> str:
    if len(days_late) < HABIT_INVOICES:
        return "little payment history" if days_late else "no payment history"
    usual = round(median(days_late))
    habit = timeliness(usual)
    return "usually pays on time" if habit == "on_time" else f"usually pays {counted(abs(usual), 'day')} {habit}"
