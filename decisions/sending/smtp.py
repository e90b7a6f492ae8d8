"""The one place that talks to the mail server. It says what is certain about each failure."""

from contextlib import suppress
from email.utils import formataddr, parseaddr
from smtplib import SMTPRecipientsRefused, SMTPResponseException

from django.conf import settings
from django.core.mail import EmailMessage, get_connection

from decisions.sending.models import Message, Sender
from tenants.context import current_tenant, in_tenant_context

FIRST_PERMANENT_CODE = 500
LONGEST_ANSWER = 200  # Characters of the server's own words that are kept.


class UnavailableError(Exception):
    """It did not go, and may if it is tried later."""


class RefusedError(Exception):
    """It did not go, and never will."""


class NoAnswerError(Exception):
    """It may have gone."""


def address_email(message: Message, text: str, sender: Sender) -> EmailMessage:
    """From the installation's own address, the only one that its server can vouch for, under the firm's name."""
    name = " ".join((sender.name or current_tenant().name).split())
    return EmailMessage(
        subject=message.subject,
        body=text,
        from_email=formataddr((name, parseaddr(settings.DEFAULT_FROM_EMAIL)[1])),
        to=[message.to],
        reply_to=[sender.reply_to or message.approved_by.email],
    )


def transmit(email: EmailMessage) -> None:
    if in_tenant_context():
        raise RuntimeError("Mail is never sent inside a transaction, whose rollback would forget that it went.")
    if not settings.MAIL_CONFIGURED:
        raise RefusedError("No mail server is set up.")  # Django's dummy backend would report success.
    server, connected = get_connection(), False
    try:
        server.open()
        connected = True
        server.send_messages([email])
    except SMTPRecipientsRefused as error:
        raise _answered(*next(iter(error.recipients.values()))) from error
    except SMTPResponseException as error:
        if connected and error.smtp_code < 0:  # What came back was not SMTP, so it refused nothing.
            raise NoAnswerError from error
        raise _answered(error.smtp_code, error.smtp_error) from error
    except OSError as error:
        raise (NoAnswerError() if connected else UnavailableError("The mail server could not be reached.")) from error
    except ValueError as error:
        raise RefusedError("One of its addresses cannot be written in an e-mail.") from error
    finally:
        with suppress(OSError):  # By now the outcome is known, whatever becomes of the goodbye.
            server.close()


def _answered(code: int, answer: bytes | str) -> Exception:
    text = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    said = " ".join(f"{code} {text}".replace("\0", "").split())[:LONGEST_ANSWER]
    if code >= FIRST_PERMANENT_CODE:
        return RefusedError(f"The mail server refused it: “{said}”.")
    return UnavailableError(f"The mail server put it off: “{said}”.")
