"""Decides who looks after each customer, and whether a routine e-mail is due. It reads no database and no clock."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from decisions.collect.advice.advise import advise
from decisions.collect.advice.answers import TONES, Care, Tone
from decisions.collect.advice.asking import asks, to_chase
from decisions.collect.advice.drafts import UPCOMING, addressee, occasion_of, own_subject, unmet_promises, write_draft
from decisions.collect.advice.from_memory.promise_record import PromiseRecord
from decisions.collect.advice.holds import REMINDER_GAP, call_back_is_due
from decisions.collect.advice.inputs import Account, Firm, Routine
from decisions.collect.advice.lapsed_holds import lapsed_dispute, unseen_payment
from decisions.collect.advice.playbook import tested_figures
from decisions.collect.advice.unprompted import hold_on_asking
from decisions.collect.schedule.runs import SLACK, Habit, find_habit
from ledger.rules.contacts import contact_for
from ledger.rules.positions import OpenItem
from memory.playbook.rules import in_force

# A step that cannot go on its day may go this much later, and then lapses. That is less than the gap between two
# reminders, so no step can go twice, and there is no backlog to keep.
LATEST = REMINDER_GAP - timedelta(days=1)
HARDEST_TONE: Tone = "direct"  # Anything harder is for a person to send.
IN_THE_BANK = "A credit in the bank may be theirs, and nobody has confirmed it yet."


@dataclass(frozen=True)
class Email:
    day: date
    step: int
    to: str
    others: tuple[str, ...]  # Their other addresses, which the firm may copy.
    tone: str  # Blank where nothing is overdue.
    total: str  # What it asks for, as the firm writes money.
    own_subject: str
    body: str


@dataclass(frozen=True)
class Skip:
    """A step has come round, and nothing goes."""

    reason: str
    is_from_memory: bool = False


def care_of(account: Account, firm: Firm) -> Care:
    """Say whether the customer is left to a person, to their own payment run or to the schedule, and why."""
    if care := _needs_a_person(account, firm):
        return care
    habit = find_habit(account.history, firm.as_of)
    owed = [ask.item for ask in asks(account, _asking(firm)) if ask.amount] or account.items[:1]
    if habit and all(_awaits_run(item, habit, account) for item in owed):
        reason = (
            f"They pay {habit.run}, as in {habit.in_run} of their last {habit.payments} payments, "
            f"so they are left alone until their run of {firm.day(habit.run.first_from(owed[0].due_date))}."
        )
        return Care(by="their_run", reason=reason, is_from_memory=True)
    if not contact_for(account.contacts, "email", ""):
        return Care(by="person", reason="The schedule has no working e-mail address for them.")
    for item in (ask.item for ask in asks(account, firm) if ask.amount):
        if not _awaits_run(item, habit, account) and not any(last >= firm.as_of for *_, last in _steps(item, firm)):
            if habit:
                reason = f"They usually pay {habit.run}, and that run has passed without invoice {item.number}."
                return Care(by="person", reason=reason, is_from_memory=True, allows_email=True)
            return Care(by="person", reason=f"Invoice {item.number} is past the schedule's steps.", allows_email=True)
    return Care(by="schedule", reason="The schedule looks after them.", allows_email=True)


def _needs_a_person(account: Account, firm: Firm) -> Care | None:
    if account.promises and (record := PromiseRecord(account, firm)).unreliable:
        return Care(
            by="person", reason=f"{record.summary}, so a person chases them, not the schedule.", is_from_memory=True
        )
    for promise in unmet_promises(account, firm):
        reason = f"They missed their promise for {firm.day(promise.terms.due_date)}, so a person takes it up."
        return Care(by="person", reason=reason, is_from_memory=True)
    reasons = {
        "They have replied, and nobody has read it yet.": account.post.has_unread_reply,
        IN_THE_BANK: account.post.may_have_paid,
        "Nobody has said whether the last message went.": account.post.awaits_word,
        "The last e-mail to them did not reach them.": account.post.was_refused,
        "You meant to call them back.": call_back_is_due(account, firm),
        "Their dispute was never resolved.": lapsed_dispute(account, firm),
        "A payment that they told you of is not in the books.": unseen_payment(account, firm),
        "Your playbook says to ring them.": "call" in in_force(firm.guidance, tested_figures(account, firm)),
    }
    return next((Care(by="person", reason=reason) for reason, applies in reasons.items() if applies), None)


def email_due(account: Account, firm: Firm) -> Email | Skip | None:
    """Say what the schedule does about this customer on the firm's day. None means that no step has come round."""
    routine, today = _routine(firm), firm.as_of
    come_round = [(item, step) for item in account.items for step in steps_open(item, firm)]
    if not come_round:
        return None
    if today.weekday() in routine.days_off or today in routine.holidays:
        return None
    days = [account.post.last_written, *(approach.day for approach in account.approaches if approach.reached)]
    if (last := max(filter(None, days), default=None)) and today < last + REMINDER_GAP:
        return Skip(f"They were last contacted on {firm.day(last)}.")
    asking, care = _asking(firm), care_of(account, firm)
    if hold := hold_on_asking(account, firm, asking):
        return Skip(hold.reason)
    if not care.allows_email:
        return Skip(care.reason, care.is_from_memory)
    asked, habit = {ask.item for ask in asks(account, asking) if ask.amount}, find_habit(account.history, today)
    steps = [step for item, step in come_round if item in asked and not _awaits_run(item, habit, account)]
    return _write(account, firm, max(steps)) if steps else Skip("The bill that falls due is not being asked for.")


def _write(account: Account, firm: Firm, step: int) -> Email:
    asking = _asking(firm)
    tone = min(advise(account, firm).with_memory.tone, HARDEST_TONE, key=TONES.index)
    contact = contact_for(account.contacts, "email", tone)
    assert contact
    addresses = {each.working_email.lower(): each.working_email for each in account.contacts if each.working_email}
    return Email(
        day=firm.as_of,
        step=step,
        to=contact.working_email,
        others=tuple(address for key, address in addresses.items() if key != contact.working_email.lower()),
        tone="" if occasion_of(account, asking, tone) == UPCOMING else tone,
        total=" + ".join(firm.money(amount, currency) for currency, amount in to_chase(account, asking).items()),
        own_subject=own_subject(account, asking, tone),
        body=write_draft(account, asking, tone, to=addressee(account, "email", tone)),
    )


def look_ahead(account: Account, firm: Firm, days: list[date]) -> tuple[list[Email], Skip | None]:
    """Return what would go on those days if nobody paid or replied, or else the first reason why nothing would."""
    emails, skips = [], []
    for day in days:
        books_date = account.books_date if day == firm.as_of or account.books_are_stale else day
        due = email_due(replace(account, books_date=books_date), replace(firm, as_of=day))
        if isinstance(due, Email):
            emails.append(due)
            account = replace(account, post=replace(account.post, last_written=day))
        elif due:
            skips.append(due)
    return emails, skips[0] if skips and not emails else None


def steps_open(item: OpenItem, firm: Firm) -> list[int]:
    """Return the steps of that bill which could go on the firm's day."""
    return [step for step, first, last in _steps(item, firm) if first <= firm.as_of <= last]


def _steps(item: OpenItem, firm: Firm) -> Iterator[tuple[int, date, date]]:
    """Yield each step of a bill, with the first and last day on which it may go.

    Steps from before the schedule began are left out, and so are notices of a due date that was only assumed.
    """
    routine = _routine(firm)
    for step in routine.steps:
        day = item.due_date + timedelta(step)
        if day >= max(routine.started_on, item.issue_date) and not (item.due_assumed and step <= 0):
            yield step, day, min(day + LATEST, item.due_date) if step < 0 else day + LATEST


def _asking(firm: Firm) -> Firm:
    """Return the firm with the schedule's first step in place of its days of grace.

    A bill whose own notice would come within the next five days, when no second e-mail may go, is included now.
    """
    first = _routine(firm).steps[0]
    return firm.looking_ahead(LATEST.days - first if first < 0 else max(-first, -firm.grace_days - 1))


def _awaits_run(item: OpenItem, habit: Habit | None, account: Account) -> bool:
    return habit is not None and account.books_date <= habit.run.first_from(item.due_date) + SLACK


def _routine(firm: Firm) -> Routine:
    assert firm.routine
    return firm.routine
