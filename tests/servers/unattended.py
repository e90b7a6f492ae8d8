"""A firm where little is typed: its books come from Zoho, a schedule sends its reminders, and replies come by mail."""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import requests
from bs4 import BeautifulSoup

from tests.connections.books import Books
from tests.connections.serving import Tokens
from tests.inbox.letters import answer
from tests.servers.clerk import NotAcknowledgedError
from tests.support.commands import wait_for

SECONDS_BETWEEN_CHANGES = 3
BUSY_CUSTOMERS = 2  # Their accounts keep changing. Each of the others gets one bill, which is due for a reminder.
DAYS_SINCE_BILLED = 33  # The terms are 30 days, and the schedule's one step is three days after that.


def invent_books(secret: str, customers: int) -> Books:
    books = Books(random.Random(1), [f"Mill {number} {secret}" for number in range(customers)])
    books.sales.clear()
    books.changing = books.changing[:BUSY_CUSTOMERS]
    return books


class Unattended:
    """Plays everyone outside the firm: its accountant in Zoho, and the customers who answer their e-mails."""

    def __init__(self, servers, clerk, zoho, mail_server, mailbox):
        self.servers, self.clerk, self.zoho, self.mail_server, self.mailbox = servers, clerk, zoho, mail_server, mailbox
        self.books, self.attempts, self.answered = zoho.books, 0, []
        self.books.today = clerk.today
        self.unbilled = [customer for customer in self.books.names if customer not in self.books.changing]
        self.billed = []
        for customer in self.books.changing:
            self.books.sell(customer)
        self._bill_another()
        grant = {"client_id": Tokens.CLIENT_ID, "client_secret": Tokens.CLIENT_SECRET, "code": zoho.tokens.new_code()}
        clerk.post("connections/paste/", package="zoho", region="in", **grant)

    def run(self, stop):
        while not stop.wait(SECONDS_BETWEEN_CHANGES):
            self.attempts += 1
            with suppress(IndexError):  # There is nothing of that kind to change.
                self.books.chance.choice([self.books.sell, self.books.pay, self.books.advance])()
            if self.unbilled and len(self.reminders) == len(self.billed):
                self._bill_another()
            self.zoho.frozen = self.zoho.records()
            self._answer_reminders()
            with suppress(NotAcknowledgedError, requests.RequestException):
                self.clerk.post("connections/sync/")
                self._change_the_schedule()

    def _bill_another(self):
        self.billed.append(customer := self.unbilled.pop())
        self.books.sell(customer, self.clerk.today - timedelta(DAYS_SINCE_BILLED))
        self.zoho.frozen = self.zoho.records()

    def _change_the_schedule(self):
        """A schedule runs each morning and whenever it is changed, so this gives it a new holiday each time."""
        settings = {"after": "3", "hold_out": "0", "holidays": self.clerk.today + timedelta(30 + self.attempts)}
        preview = BeautifulSoup(self.clerk.post("collect/schedule/", **settings).text, "html.parser")
        if button := preview.select_one("[name=approve]"):
            self.clerk.post("collect/schedule/", approve=button["value"], **settings)

    @property
    def reminders(self):
        return [mail for mail in list(self.mail_server.received) if mail["To"].startswith("accounts")]

    def _answer_reminders(self):
        for reminder in self.reminders[len(self.answered) :]:
            self.answered.append(text := f"We are looking into it, {self.clerk.secret} {len(self.answered)}")
            self.mailbox.deliver(answer(reminder, text))
        self.servers.prompt_to_read_mail()

    def _ours(self, statement):
        return self.servers.query(statement, [self.clerk.id])

    def catch_up(self):
        """Wait, with every server up, until the last change has been synced, chased and answered."""

        def is_in_step():
            idle = "SELECT 1 FROM ledger_connection WHERE tenant_id = %s AND stage = 'idle' AND NOT is_requested"
            return self._ours(idle)

        def has_been_chased():
            self.attempts += 1
            self._change_the_schedule()
            gone = "SELECT 1 FROM sending_message WHERE tenant_id = %s AND state IN ('sending', 'sent', 'unknown')"
            return len(self._ours(gone)) >= len(self.billed)

        def has_been_read():
            self._answer_reminders()
            return len(self._ours("SELECT 1 FROM collect_pendingreply WHERE tenant_id = %s")) >= len(self.billed) - lost

        self.clerk.post("connections/sync/")
        wait_for(is_in_step, "the last sync")
        wait_for(has_been_chased, "the scheduled e-mails")
        self.servers.settle_interrupted_sends()
        lost = len(self.billed) - len(self.reminders)
        wait_for(has_been_read, "the replies")

    def assert_nothing_is_lost_or_doubled(self):
        owed = self._ours(
            "SELECT name, (SELECT coalesce(sum(amount), 0) FROM ledger_invoice WHERE party_id = party.id)"
            " - (SELECT coalesce(sum(amount), 0) FROM ledger_credit WHERE party_id = party.id)"
            " FROM ledger_party AS party WHERE tenant_id = %s"
        )
        expected = {self.books.names[customer]: 100 * amount for customer, amount in self.books.owed().items()}
        assert +Counter(dict(owed)) == +Counter(expected), (owed, expected)
        assert -Counter(dict(owed)) == -Counter(expected)
        reminded = Counter(mail["To"] for mail in self.reminders)
        assert set(reminded.values()) == {1}
        assert set(reminded) <= {f"accounts{customer}@example.com" for customer in self.billed}
        replies = self.servers.query("SELECT tenant_id, text FROM collect_pendingreply WHERE origin = 'mail'")
        assert sorted(replies) == sorted((self.clerk.id, text) for text in self.answered)
