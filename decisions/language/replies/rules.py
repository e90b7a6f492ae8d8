"""Reads a reply in English, Hinglish or Hindi by rules and word lists alone."""

from datetime import date

from decisions.language.replies.clauses import split_statements
from decisions.language.replies.dates import mark_dates
from decisions.language.replies.lexicon import says, without
from decisions.language.replies.numbers import mark_amounts, write_digits
from decisions.language.replies.promises import find_promise, is_other_business, undertakes
from decisions.language.replies.reading import Kind, Reading, Reason
from decisions.language.replies.words import read_words

COMPLAINTS = (Reason.QUALITY, Reason.PRICE)
# The cause comes before its effect: a buyer whose own customer has not paid is short of cash too.
EXCUSES = (Reason.CUSTOMER_UNPAID, Reason.PAPERWORK, Reason.BANK, Reason.APPROVAL, Reason.HOLIDAY, Reason.CASH_FLOW)


def read_reply(text: str, received: date) -> Reading:
    """Any text has a reading. Words such as "tomorrow" count from `received`."""
    words = mark_amounts(mark_dates(write_digits(read_words(text)), received))
    if says("stop", without("not_stop", words)):
        return Reading(Kind.STOP)
    if says("automatic_reply", words):
        return Reading(Kind.OTHER)
    words = without("greeting", words)
    statements = split_statements(words)
    clauses = [clause for statement in statements for clause in statement]
    paid = any(map(_claims_paid, clauses))
    complaint = _first_reason(COMPLAINTS, without("no_complaint", words))
    excuse = _first_reason(EXCUSES, words)
    if promise := find_promise(statements, claims_paid=paid):
        return Reading(Kind.PROMISE, promise.day, promise.amount, complaint or excuse)
    if paid and not says("payment_failed", words):
        return Reading(Kind.PAID, reason=complaint)
    if complaint or says("dispute", without("no_complaint", words)):
        return Reading(Kind.DISPUTE, reason=complaint)
    if says("request", without("own_sending", words)):
        return Reading(Kind.REQUEST, reason=excuse)
    if excuse or (not says("new_business", words) and (says("delay", words) or any(map(undertakes, clauses)))):
        return Reading(Kind.DELAY, reason=excuse)
    return Reading(Kind.OTHER)


def _claims_paid(clause: str) -> bool:
    if says("nothing_due", clause):
        return not says("instruction", clause)
    if any(says(name, clause) for name in ("negation", "not_yet_paid", "others_paying", "condition", "instruction")):
        return False
    return says("has_paid", clause) or (says("has_done", clause) and not is_other_business(clause))


def _first_reason(reasons: tuple[Reason, ...], words: str) -> Reason | None:
    return next((reason for reason in reasons if says(reason, words)), None)
