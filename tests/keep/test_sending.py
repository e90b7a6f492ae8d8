import pytest

from decisions.keep.actions import choose_play
from decisions.keep.drafts import draft_of
from decisions.sending.models import Message
from ledger.actions.events import record_event
from ledger.models import Interaction
from memory.playbook.actions import set_retired
from memory.playbook.models import Entry
from tenants.context import tenant_context
from tests.keep.customers import quiet, signal_of
from tests.support.cast import TODAY, bill, work


@pytest.fixture
def offer(acme):
    with tenant_context(acme):
        party = quiet("Tapti [firm] Mills")
    work()
    with tenant_context(acme):
        choose_play(signal=(signal := signal_of(acme, party)), key="loyalty-rate")
    return signal


def approve(client, signal, **typed):
    address = f"/t/acme/keep/cases/{signal.pk}/send/"
    initial = client.get(address).context["form"].initial
    return client.post(address, initial | {"email": "buyer@example.com"} | typed)


def test_a_play_goes_once_by_email_and_is_no_reminder(acme, offer, bob, mail):
    approve(bob, offer)
    work()
    (sent,) = mail.received
    assert (sent["Subject"], sent.get_content().splitlines()[0]) == ("A note from Acme", "Dear Tapti [firm] Mills,")
    assert signal_of(acme, offer.party).state == "done"
    assert bob.get(f"/t/acme/keep/cases/{offer.pk}/send/").status_code == 302
    with tenant_context(acme):
        assert not Interaction.objects.exists()


@pytest.mark.parametrize(
    ("news", "why"),
    [
        (lambda party: bill(party, 900, due=30), "settled"),
        (lambda party: bill(party, 900, due=-70), "no offer"),
        (lambda party: record_event(party=party, kind="complaint", day=TODAY, note="Rusty"), "comes first"),
        (lambda party: choose_play(signal=party.cases.get(desk="keep").signal, key="check-in"), "play changed"),
        (lambda _: set_retired(entry=Entry.objects.get(key="loyalty-rate"), retired=True), "not in the playbook"),
    ],
)
def test_a_queued_play_is_stopped_by_what_happens_before_it_goes(acme, offer, bob, mail, news, why):
    approve(bob, offer)
    with tenant_context(acme):
        news(offer.party)
    work()
    with tenant_context(acme):
        message = Message.objects.get()
    assert (mail.received, message.state, why in message.why) == ([], "stopped", True)


def test_a_draft_is_in_their_language_and_otherwise_as_the_play_was_first_written(acme, offer):
    with tenant_context(acme):
        offer.party.language = "hi"
        assert "क्या हम दरें भेज दें?" in draft_of(offer.play, offer.party)
        assert draft_of(offer.play.model_copy(update={"template_hindi": ""}), offer.party).startswith("Dear Tapti")


def test_what_they_say_on_a_call_joins_their_story(acme, offer, bob):
    approve(bob, offer, channel="call", note="Their plant is shut until March.")
    with tenant_context(acme):
        assert offer.party.events.get().note == "Their plant is shut until March."
    assert signal_of(acme, offer.party).state == "done"
