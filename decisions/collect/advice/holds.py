"""Why a customer must not be chased today. None of this depends on memory or on a model."""

from collections import Counter
from datetime import timedelta

from decisions.collect.advice.answers import Hold, HoldKind
from decisions.collect.advice.inputs import Account, Firm
from ledger.promises import LIVE, MISSED, Status
from ledger.wording import counted

REMINDER_GAP = timedelta(days=5)  # Time for a reminder to work. Meanwhile, others take the place on the list.
VERY_OLD_DAYS = 365  # Past this, a debt needs a decision more than it needs another reminder.


def find_hold(account: Account, firm: Firm) -> Hold | None:
    """The first reason that applies."""
    checks = (_paused, _promised, _covered, _too_soon, _very_old, _reminded)
    return next(filter(None, (check(account, firm) for check in checks)), None)


def call_back_is_due(account: Account, firm: Firm) -> bool:
    """Until someone has got through to them."""
    day = account.pauses[-1].until if account.pauses else None
    if day is None or day > firm.as_of:
        return False
    return not any(approach.reached and approach.day >= day for approach in account.approaches)


def _paused(account: Account, firm: Firm) -> Hold | None:
    for pause in account.pauses:
        if pause.until is None:
            return Hold(kind=HoldKind.NEVER_CHASE, reason=f"Never chase: {pause.note}")
    if account.pauses and (until := account.pauses[-1].until) and until > firm.as_of:
        return Hold(kind=HoldKind.CALL_BACK, reason=f"Call back on {firm.day(until)}.")
    return None


def _promised(account: Account, firm: Firm) -> Hold | None:
    for verdict in reversed(account.promises):
        if verdict.status in LIVE:
            terms = verdict.terms
            reason = f"Promised {firm.money(terms.amount, terms.currency)} by {firm.day(terms.due_date)}."
            if verdict.status == Status.AWAITING_BOOKS:
                reason += f" The books stop at {firm.day(firm.books_date)}, so import newer ones to see if it came."
            return Hold(kind=HoldKind.PROMISE, reason=reason)
    return None


def to_chase(account: Account, firm: Firm) -> Counter[str]:
    """By currency, what is past its grace days, less unapplied money. Only amounts above zero."""
    amounts: Counter[str] = Counter()
    for item in filter(firm.is_chaseable, account.items):
        amounts[item.currency] += item.open_amount
    for credit in account.credits:
        amounts[credit.currency] -= credit.amount
    return +amounts


def _covered(account: Account, firm: Firm) -> Hold | None:
    if any(map(firm.is_chaseable, account.items)) and not to_chase(account, firm):
        return Hold(kind=HoldKind.COVERED, reason="Unapplied money covers what is overdue. Allocate it on their page.")
    return None


def _too_soon(account: Account, firm: Firm) -> Hold | None:
    first = account.items[0]
    days = first.days_overdue(firm.as_of)
    if days <= 0:
        due = "today" if days == 0 else f"on {firm.day(first.due_date)}"
        return Hold(kind=HoldKind.NOT_DUE, reason=f"Nothing is overdue. The next invoice falls due {due}.")
    if not firm.is_chaseable(first):
        reason = f"{counted(days, 'day')} overdue, within the {counted(firm.grace_days, 'day')} of grace."
        return Hold(kind=HoldKind.GRACE, reason=reason)
    return None


def _very_old(account: Account, firm: Firm) -> Hold | None:
    youngest = min(item.days_overdue(firm.as_of) for item in account.items if firm.is_chaseable(item))
    if youngest > VERY_OLD_DAYS and not call_back_is_due(account, firm):
        reason = "Over a year overdue. Check that it is still owed, then settle it, take it further or write it off."
        return Hold(kind=HoldKind.VERY_OLD, reason=reason)
    return None


def _reminded(account: Account, firm: Firm) -> Hold | None:
    if account.approaches and not account.approaches[-1].reached and account.approaches[-1].day == firm.as_of:
        return Hold(kind=HoldKind.REMINDED, reason="No answer today. Back on the list tomorrow.")
    last = max((approach.day for approach in account.approaches if approach.reached), default=None)
    if last is None or last + REMINDER_GAP <= firm.as_of or call_back_is_due(account, firm):
        return None
    if any(verdict.status in MISSED and verdict.terms.due_date >= last for verdict in account.promises):
        return None  # They have missed a date since then, which is news.
    reason = f"Reminded on {firm.day(last)}. Back on the list from {firm.day(last + REMINDER_GAP)}."
    return Hold(kind=HoldKind.REMINDED, reason=reason)
