"""A hold says why a customer must not be chased today. No hold depends on memory or on a model."""

from collections import Counter
from datetime import date, timedelta

from decisions.collect.advice.answers import Hold, HoldKind
from decisions.collect.advice.asking import (
    CLEARING,
    LONGEST_CLEARING,
    asks,
    is_clearing,
    live_disputes,
    missed_instalments,
    payments_told,
    to_chase,
)
from decisions.collect.advice.inputs import Account, Firm
from ledger.money import smallest_chased
from ledger.rules.promises import LIVE, MISSED, Status, outstanding
from ledger.wording import counted, listed

REMINDER_GAP = timedelta(days=5)  # Time for a reminder to work. Meanwhile, others take the place on the list.
INSTALMENTS_SHOWN = 2  # After the next one.
VERY_OLD_DAYS = 365  # Past this, a debt needs a decision more than it needs another reminder.


def find_hold(account: Account, firm: Firm) -> Hold | None:
    """Return the first hold that applies to the customer, if any does."""
    checks = (
        _opted_out,
        _alarmed,
        _paused,
        _under_review,
        _syncing,
        _money_on_its_way,
        _promised,
        _waiting_for_us,
        _too_soon,
        _nothing_to_ask,
        _very_old,
        _reminded,
        _stale,
    )
    return next(filter(None, (check(account, firm) for check in checks)), None)


def call_back_is_due(account: Account, firm: Firm) -> bool:
    """Say whether a call-back is due.

    It stays due until someone gets through, or the debt that it was about has gone.
    """
    day = account.pauses[-1].until if account.pauses else None
    if day is None or day > firm.as_of or all(item.issue_date > account.pauses[-1].since for item in account.items):
        return False
    return not any(approach.reached and approach.day >= day for approach in account.approaches)


def _paused(account: Account, firm: Firm) -> Hold | None:
    for pause in account.pauses:
        if pause.until is None:
            return Hold(kind=HoldKind.NEVER_CHASE, reason=f"Never chase: {pause.note}")
    if account.pauses and (until := account.pauses[-1].until) and until > firm.as_of:
        return Hold(kind=HoldKind.CALL_BACK, reason=f"Call back on {firm.day(until)}.")
    return None


def _under_review(account: Account, firm: Firm) -> Hold | None:
    reason = "On hold until a review is answered, because what they owe is in doubt."
    return Hold(kind=HoldKind.REVIEW, reason=reason) if account.is_under_review else None


def _syncing(account: Account, firm: Firm) -> Hold | None:
    reason = "On hold until their account has come from your books, and agrees with them."
    return Hold(kind=HoldKind.SYNCING, reason=reason) if account.is_syncing else None


def _promised(account: Account, firm: Firm) -> Hold | None:
    """Hold a customer whose promise is running. An instalment plan holds them until an instalment is missed."""
    live = [verdict for verdict in outstanding(account.promises) if verdict.status in LIVE]
    live = [verdict for verdict in live if firm.as_of - verdict.terms.due_date <= LONGEST_CLEARING]
    if not live or (missed_instalments(account) and _is_worth_asking(account, firm)):
        return None
    first, *later = (
        f"{firm.money(verdict.terms.amount, verdict.terms.currency)} by {firm.day(verdict.terms.due_date)}"
        for verdict in live
    )
    then = (
        f", then {listed(later)}"
        if len(later) <= INSTALMENTS_SHOWN
        else f", then {counted(len(later), 'more instalment')}"
    )
    reason = f"Promised {first}{then if later else ''}."
    if any(ask.disputed for ask in asks(account, firm)):
        reason += " Some of their debt is in dispute."
    if live[0].status == Status.AWAITING_BOOKS:
        reason += f" {_books_stop(account, firm)}, so import newer ones to see if it came."
    return Hold(kind=HoldKind.PROMISE, reason=reason)


def _opted_out(account: Account, firm: Firm) -> Hold | None:
    for notice in account.notices:
        if notice.kind == "opt_out":
            return Hold(kind=HoldKind.OPT_OUT, reason=f"Asked on {firm.day(notice.day)} not to be contacted.")
    return None


def _alarmed(account: Account, firm: Firm) -> Hold | None:
    for notice in account.told_of("alarm"):
        reason = f"Spoke of insolvency or lawyers on {firm.day(notice.day)}. Decide what to do, then end the alarm."
        return Hold(kind=HoldKind.ALARM, reason=reason)
    return None


def _waiting_for_us(account: Account, firm: Firm) -> Hold | None:
    reason = "They are not chased until that is done."
    return Hold(kind=HoldKind.REQUEST, reason=reason) if account.told_of("request") else None


def _money_on_its_way(account: Account, firm: Firm) -> Hold | None:
    """Hold a customer who says that they have paid, until the money shows or the books have had time to show it.

    If they named an amount, only that much is held.
    """
    for notice in reversed(payments_told(account)):
        expected = notice.payable_on or notice.day
        if not is_clearing(notice, account, firm):
            continue
        if notice.amount:
            if _is_worth_asking(account, firm) or outstanding(account.promises):
                continue
        elif _has_come(account, firm, max(notice.day + timedelta(1), expected)):
            continue
        check = f"check by {firm.day(expected + CLEARING)}."
        if firm.as_of > expected + CLEARING:
            check = f"check now. {_books_stop(account, firm)}, so import newer ones to see if it came."
        if notice.payable_on:
            return Hold(kind=HoldKind.CHEQUE, reason=f"Their cheque dated {firm.day(expected)} is in hand: {check}")
        return Hold(kind=HoldKind.PAID, reason=f"Says paid, on {firm.day(expected)}: {check}")
    return None


def _has_come(account: Account, firm: Firm, since: date) -> bool:
    """Say whether a payment of no stated amount has come. It has once as much has come as is left to ask for."""
    came = paid_since(account, since)
    left = to_chase(account, firm)
    return came.total() > 0 and all(came[currency] >= amount for currency, amount in left.items())


def paid_since(account: Account, since: date) -> Counter[str]:
    came: Counter[str] = Counter()
    for day, currency, amount in account.payments:
        came[currency] += amount if day >= since else 0
    return came


def _is_worth_asking(account: Account, firm: Firm) -> bool:
    return any(
        amount >= smallest_chased(firm.smallest_chased, firm.currency, currency)
        for currency, amount in to_chase(account, firm).items()
    )


def _nothing_to_ask(account: Account, firm: Firm) -> Hold | None:
    due = [ask for ask in asks(account, firm) if firm.is_chaseable(ask.item)]
    amounts = to_chase(account, firm)
    if _is_worth_asking(account, firm):
        return None
    if any(ask.disputed for ask in due):
        return Hold(kind=HoldKind.DISPUTE, reason=dispute_note(account, firm))
    if amounts:
        owed = " and ".join(firm.money(amount, currency) for currency, amount in amounts.items())
        return Hold(kind=HoldKind.SMALL, reason=f"{owed} is too little to chase. Write it off, or wait for more.")
    if any(ask.claimed for ask in due):
        return Hold(kind=HoldKind.PAID, reason="They say that they have paid what is overdue.")
    if any(ask.amount for ask in due):
        return Hold(kind=HoldKind.COVERED, reason="Unapplied money covers what is overdue. Allocate it on their page.")
    withheld = firm.money(sum(ask.withheld for ask in due), due[0].item.currency)
    return Hold(kind=HoldKind.TDS, reason=f"The {withheld} left unpaid looks like TDS. Confirm it on their page.")


def dispute_note(account: Account, firm: Firm) -> str:
    dispute = max(live_disputes(account, firm), key=lambda live: live.hold_until)
    owner = f", with {dispute.owner} to resolve it" if dispute.owner else ""
    return f"Disputed since {firm.day(dispute.day)}{owner}. Held until {firm.day(dispute.hold_until)}."


def _too_soon(account: Account, firm: Firm) -> Hold | None:
    first = account.items[0]
    days = first.days_overdue(firm.as_of)
    if firm.is_chaseable(first):
        return None
    if days <= 0:
        due = "today" if days == 0 else f"on {firm.day(first.due_date)}"
        return Hold(kind=HoldKind.NOT_DUE, reason=f"Nothing is overdue. The next invoice falls due {due}.")
    reason = f"{counted(days, 'day')} overdue, within the {counted(firm.grace_days, 'day')} of grace."
    return Hold(kind=HoldKind.GRACE, reason=reason)


def _very_old(account: Account, firm: Firm) -> Hold | None:
    youngest = min(ask.item.days_overdue(firm.as_of) for ask in asks(account, firm) if ask.amount)
    if youngest > VERY_OLD_DAYS and not call_back_is_due(account, firm):
        reason = "Over a year overdue. Check that it is still owed, then settle it, take it further or write it off."
        return Hold(kind=HoldKind.VERY_OLD, reason=reason)
    return None


def _reminded(account: Account, firm: Firm) -> Hold | None:
    """Hold a customer who was reminded lately.

    The schedule's e-mails hold one who needs a person for only a day, or they might never be rung.
    """
    routine = account.post.scheduled if account.care and account.care.by == "person" else frozenset()
    if any(approach.id in routine and approach.day == firm.as_of for approach in account.approaches):
        return Hold(kind=HoldKind.REMINDED, reason="The schedule e-mailed them today. Back on the list tomorrow.")
    last = max(
        (approach.day for approach in account.approaches if approach.reached and approach.id not in routine),
        default=None,
    )
    if last is None or last + REMINDER_GAP <= firm.as_of or call_back_is_due(account, firm):
        return None
    if any(verdict.status in MISSED and verdict.terms.due_date >= last for verdict in account.promises):
        return None  # They have missed a date since then, which is news.
    reason = f"Reminded on {firm.day(last)}. Back on the list from {firm.day(last + REMINDER_GAP)}."
    return Hold(kind=HoldKind.REMINDED, reason=reason)


def _stale(account: Account, firm: Firm) -> Hold | None:
    reason = f"{_books_stop(account, firm)}, so this may have been paid."
    return Hold(kind=HoldKind.STALE_BOOKS, reason=reason) if account.books_are_stale else None


def _books_stop(account: Account, firm: Firm) -> str:
    books = "The books for this customer" if account.books_date < firm.books_date else "The books"
    return f"{books} stop at {firm.day(account.books_date)}"
