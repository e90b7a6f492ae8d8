"""Mail that comes to the shared From address tells a firm that it came, and no more."""

import pytest

from decisions.inbox.strays import CAME_BACK, WROTE
from decisions.sending.models import Message
from ledger.actions.parties import add_party
from tenants.context import tenant_context
from tests.inbox.letters import letter, plus_address
from tests.inbox.reading import cards, is_paused, replies, said, tap
from tests.sending.desk import ADDRESS


def test_mail_to_the_shared_address_pauses_them_and_shows_no_firm_its_words(desk, other, reminder, imap, post):
    stray = letter("We paid Meru 9,000", sender=ADDRESS.upper(), to=reminder["From"], subject="Meru")
    post(
        letter("Buy now", sender="spam@elsewhere.example", to=reminder["From"]),
        letter("Away", sender=ADDRESS, to=reminder["From"], Auto_Submitted="auto-replied"),
        letter("Noted", sender="bob@example.com", to=reminder["From"], In_Reply_To=reminder["Message-ID"]),
    )
    assert not is_paused(desk)
    post(stray, letter("Hello?", sender=ADDRESS, to=reminder["From"]))
    (card,) = cards(desk.client)
    assert (is_paused(desk), replies(other, "text"), card.find("button", string="Confirm")) == (True, [], None)
    assert replies(desk.firm, "text", "whole", "subject", "party") == [(WROTE, "", "", desk.party.pk)]

    tap(desk.client, card, "Dismiss")
    imap.renumber()
    post()
    assert not is_paused(desk)
    post(letter("We paid Meru 9,000", sender=ADDRESS, to=plus_address(reminder)))
    assert said(cards(desk.client)[0], ".said") == "We paid Meru 9,000"


@pytest.mark.parametrize(("is_threaded", "told"), [(True, 0), (False, 1)])
def test_a_strays_thread_narrows_which_firms_are_told(desk, other, reminder, post, is_threaded, told):
    with tenant_context(other):
        sent = {"state": "sent", "channel": "email", "to": ADDRESS, "mail_id": "<theirs@sender.example>"}
        Message.objects.create(party=add_party(name="Kaveri"), approved_by=other.memberships.first().user, **sent)
    thread = {"In_Reply_To": reminder["Message-ID"]} if is_threaded else {}
    post(letter("Paid", sender=ADDRESS, to=reminder["From"], **thread))
    assert (replies(desk.firm, "text"), replies(other, "text")) == ([WROTE], [WROTE] * told)


def test_a_bounce_that_quotes_nothing_is_told_of_and_marks_nothing(desk, reminder, post):
    def returned(address):
        daemon = {"sender": "MAILER-DAEMON@mx.example", "subject": "Undelivered Mail Returned to Sender"}
        return letter("No such user.", to=reminder["From"], X_Failed_Recipients=address, **daemon)

    post(returned("nobody@elsewhere.example"), returned(ADDRESS))
    assert replies(desk.firm, "text", "party") == [(CAME_BACK, desk.party.pk)]
    with desk.inside():
        assert Message.objects.get().state == "sent"


def test_a_stray_from_somebody_who_was_copied_is_told_of(desk, reminder, post):
    with desk.inside():
        Message.objects.update(copies=["first@kaveri.example", "Owner+AP@Kaveri.example"])
    post(letter("No", sender="ap@kaveri.example", to=reminder["From"]))
    assert not is_paused(desk)
    post(letter("Paid", sender="owner+ap@kaveri.example", to=reminder["From"]))
    assert is_paused(desk)
