"""The check of the mailbox that replies come to."""

import ssl
from collections.abc import Iterator
from imaplib import IMAP4

from django.conf import settings
from imapclient.exceptions import CapabilityError, LoginError

from config.checkup.findings import Finding, failed, off, ok, warning
from decisions.inbox.polling import MAILBOX_ERRORS, opened
from decisions.inbox.queries import mailbox_is_down, sending_address


def check_inbox() -> Iterator[Finding]:
    """Sign in and open the folder. No mail is read."""
    account = settings.INBOX
    if account is None:
        yield off("INBOX_URL is not set, so people paste replies in, and bounces are not seen.")
        return
    try:
        with opened(account):
            pass
    except MAILBOX_ERRORS as error:
        yield failed(_advice(error))
        return
    yield ok(f"It opens. Mail to {account.tagged('anything')} must arrive in {account.folder}.")
    if mailbox_is_down():
        yield warning("No worker has read it lately, so scheduled reminders wait. Give the workers INBOX_URL too.")
    sender = sending_address()
    if settings.MAIL_CONFIGURED and sender != account.address:
        yield warning(f"Bounces go to {sender}. Have its mail delivered to {account.address}, or change EMAIL_FROM.")


def _advice(error: Exception) -> str:
    match error:
        case LoginError() | UnicodeError():
            return "It refused the user or password in INBOX_URL. Many providers need an app password."
        case ssl.SSLError() | CapabilityError():
            return (
                "It does not offer the encryption that INBOX_URL asks for, or its certificate is not trusted. "
                "Port 993 takes imaps://, and 143 imap+tls://."
            )
        case IMAP4.error() if not isinstance(error, IMAP4.abort):
            return "It refused to open the folder. Check the path of INBOX_URL, or leave that out."
    return f"It did not answer properly ({type(error).__name__}). Check the scheme, host and port in INBOX_URL."
