"""What a worker does with a queued e-mail: claim it and commit, send it, then record how that went."""

from datetime import timedelta

from django.core.mail import EmailMessage
from django.utils import timezone

from decisions.inbox.queries import mailbox_is_down
from decisions.sending.actions.links import fill_in_link
from decisions.sending.actions.states import lock_message, move, record_sent
from decisions.sending.composing import address_email
from decisions.sending.models import Message
from decisions.sending.queries import firms_sender, still_contacts
from decisions.sending.statement_pdf import statement_file_name, statement_pdf
from ledger.models import Party
from tenants.caps import require_room_for_mail
from tenants.context import current_tenant, tenant_context
from tenants.errors import MunshiError
from tenants.jobs.outbox import TryLater
from tenants.mail import (
    RETRY_AFTER,
    NoAnswerError,
    PausedError,
    RefusedError,
    UnavailableError,
    new_message_id,
    pause_left,
    transmit,
)
from tenants.models import Tenant

LONGEST_SEND = timedelta(minutes=5)  # More than every step of an SMTP exchange can take before it times out.
GIVE_UP_AFTER = timedelta(days=1)  # Then the customer is better back on the list, where a person sees them.

State = Message.State


def deliver(*, tenant: Tenant, message_id: int) -> None:
    with tenant_context(tenant):
        message = Message.objects.select_for_update(no_key=True).filter(pk=message_id).first()
        if message is None:
            return
        wait = _time_to_wait(message)
        email = None if wait else _claim(message)
    if wait:
        raise TryLater(wait)
    if email is None:
        return
    failure = None
    try:
        transmit(email, firm=tenant)
    except (UnavailableError, RefusedError, NoAnswerError) as error:
        failure = error
    with tenant_context(tenant):
        _record_outcome(message, failure)
    if message.state == State.QUEUED:
        raise TryLater(RETRY_AFTER)


def _time_to_wait(message: Message) -> timedelta:
    now = timezone.now()
    if message.state == State.SENDING:  # Another worker has it, or had it and died. Only time tells which.
        return max(message.changed_at + LONGEST_SEND - now, timedelta())
    if message.state != State.QUEUED or message.party_id is None:
        return timedelta()
    # The quiet hours may have begun, or been changed, since it was approved.
    chance = firms_sender().first_chance(max(message.send_at, now).astimezone(current_tenant().now().tzinfo))
    if chance > now and chance != message.send_at and not message.why:  # A retry keeps the time that it counts from.
        message.send_at = chance
        message.save(update_fields=["send_at"])
    if message.is_scheduled and mailbox_is_down():  # They may have written to say that they have paid.
        return max(chance - now, RETRY_AFTER)
    return max(chance - now, min(pause_left(), RETRY_AFTER))  # The operator may end a pause early.


def _claim(message: Message) -> EmailMessage | None:
    if message.state == State.SENDING:
        move(message=message, to=State.UNKNOWN, why="Munshi was interrupted while sending it.")
    if message.state != State.QUEUED:
        return None
    if message.party and (why := _reason_to_stop(message, message.party)):
        move(message=message, to=State.STOPPED, why=why)
        return None
    message.mail_id = message.mail_id or new_message_id()
    if message.party:
        message.copies = still_contacts(message.party.pk, message.copies)
    message.save(update_fields=["mail_id", "copies"])
    move(message=message, to=State.SENDING)
    email = address_email(message, fill_in_link(message=message), firms_sender())
    if message.party and message.attaches_statement:
        today = current_tenant().today()
        email.attach(statement_file_name(today), statement_pdf(message.party, today), "application/pdf")
    return email


def _reason_to_stop(message: Message, party: Party) -> str:
    try:
        if message.is_scheduled:
            message.desk.renew_scheduled(message)
            require_room_for_mail(current_tenant())  # A stopped step is tried again tomorrow, and a failed one is not.
        else:
            message.desk.cleared_draft(party.pk, figures=message.figures)
            if news := message.desk.news_since(message):
                return news
    except MunshiError as error:
        return str(error)
    contacts = party.contacts.filter(email__iexact=message.to)
    if not contacts:
        return "That address has been removed from their contacts."
    if not any(contact.working_email for contact in contacts):
        return "Mail to that address has come back. Correct it on their page or, if it is right, save it again."
    return ""


def _record_outcome(message: Message, failure: Exception | None) -> None:
    lock_message(message)
    if failure is None:
        if message.state not in (State.SENT, State.BOUNCED):  # Even if it was given up for lost meanwhile: it went.
            record_sent(message=message)
    elif message.state != State.SENDING:
        return
    elif isinstance(failure, NoAnswerError):
        move(message=message, to=State.UNKNOWN, why="The mail server stopped answering part of the way through.")
    else:
        message.links.all().delete()  # Nobody ever saw them, and each try makes another.
        # Whoever asked for a test is waiting to hear how it went.
        in_time = isinstance(failure, PausedError) or timezone.now() < message.send_at + GIVE_UP_AFTER
        worth_retrying = message.party_id is not None and in_time
        again = isinstance(failure, UnavailableError) and worth_retrying
        move(message=message, to=State.QUEUED if again else State.FAILED, why=str(failure))
