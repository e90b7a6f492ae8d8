import pytest

from decisions.inbox.polling import read_mailbox
from tests.sending.conftest import desk  # noqa: F401
from tests.sending.desk import deliver


@pytest.fixture
def reminder(desk, mail, imap):  # noqa: F811
    desk.approve()
    deliver()
    return mail.received[0]


@pytest.fixture
def post(imap):
    def post(*mails):
        imap.deliver(*mails)
        read_mailbox()

    return post
