"""Reads a reply in English, Hinglish or Hindi by rules and word lists alone."""

from datetime import date

from decisions.language.replies.clauses import split_statements
from decisions.language.replies.dates import mark_dates
from decisions.language.replies.lexicon import pattern, phrase_lists, says, without
from decisions.language.replies.numbers import mark_amounts, write_digits
from decisions.language.replies.promises import find_promise, is_other_business, undertakes
from decisions.language.replies.reading import Kind, Reading, Reason
from decisions.language.replies.spelling import respell
from decisions.language.replies.words import read_words

COMPLAINTS = (Reason.QUALITY, Reason.PRICE)
# The cause comes before its effect: a buyer whose own customer has not paid is short of cash too.
EXCUSES = (Reason.CUSTOMER_UNPAID, Reason.PAPERWORK, Reason.BANK, Reason.APPROVAL, Reason.HOLIDAY, Reason.CASH_FLOW)


def compile_rules() -> None:
    """It takes most of a second, which the first replies that a process reads would otherwise wait for."""
    for name in phrase_lists():
        pattern(name)
    respell("tomorow")  # A slip of the finger consults every table of spellings.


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
    paid = any(map(_claims_paid, clauses)) and not (says("payment_failed", words) or says("instruction", words))
    complaint = _first_reason(COMPLAINTS, without("no_complaint", words))
    excuse = _first_reason(EXCUSES, words)
    if promise := find_promise(statements, claims_paid=paid):
        explanation = "".join(clause for clause in clauses if says("trouble", clause))
        reason = complaint or excuse or _hinted_reason(EXCUSES, explanation)
        return Reading(Kind.PROMISE, promise.day, promise.amount, reason)
    if paid:
        return Reading(Kind.PAID, reason=complaint)
    if complaint or says("dispute", without("no_complaint", words)):
        kind = Kind.DISPUTE
    elif says("request", without("own_sending", words)):
        kind = Kind.REQUEST
    else:
        kind = Kind.DELAY if excuse else _likeliest_kind(words, clauses)
    match kind:
        case Kind.DISPUTE:
            return Reading(kind, reason=complaint or _hinted_reason(COMPLAINTS, words))
        case Kind.DELAY:
            return Reading(kind, reason=excuse or _hinted_reason(EXCUSES, words))
    return Reading(kind, reason=excuse)


def _likeliest_kind(words: str, clauses: list[str]) -> Kind:
    """With no phrase that settles it, go by what the reply is about and by its tense."""
    if says("other_subject", words) or says("instruction", words):
        return Kind.OTHER
    if says("asks_about_debt", words):
        return Kind.REQUEST
    if says("finds_fault", words):
        return Kind.DISPUTE
    if says("delay", words) or any(map(undertakes, clauses)):
        return Kind.DELAY
    if says("money_has_gone", words) and not (says("negation", words) or says("payment_failed", words)):
        return Kind.PAID
    return Kind.DELAY if says("puts_off", words) else Kind.OTHER


def _claims_paid(clause: str) -> bool:
    if says("nothing_due", clause):
        return True
    if any(says(name, clause) for name in ("negation", "not_yet_paid", "others_paying", "condition")):
        return False
    return says("has_paid", clause) or (
        says("has_done", clause) and not is_other_business(without("asks_to_check", clause))
    )


def _first_reason(reasons: tuple[Reason, ...], words: str) -> Reason | None:
    return next((reason for reason in reasons if says(reason, words)), None)


def _hinted_reason(reasons: tuple[Reason, ...], words: str) -> Reason | None:
    """Once a reply is known to complain or to put off, the bare mention of a bank or a rate says why."""
    return next((reason for reason in reasons if says(f"{reason}_hint", words)), None)
