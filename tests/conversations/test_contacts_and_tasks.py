import pytest

from decisions.collect.actions import undo_choice
from decisions.models import Choice
from decisions.sending.models import Message
from ledger.actions.erasing import erase_party
from ledger.actions.parties import add_contact
from ledger.models import Dispute, Interaction, Notice
from ledger.queries.tasks import open_tasks
from tenants.context import current_tenant
from tests.collect.desk import confirm
from tests.support.cast import TODAY, day, work


@pytest.mark.parametrize(
    ("text", "model", "path"), [("Please send the ledger", Notice, "notices"), ("Goods damaged", Dispute, "disputes")]
)
def test_a_task_can_be_given_another_owner_and_day(clerk, text, model, path):
    clerk.hears(text)
    address = f"/t/acme/{path}/{clerk(lambda _: model.objects.get().pk)}/change/"
    assert address in clerk.client.get(f"/t/acme/customers/{clerk.party.pk}/").text
    alice = clerk(lambda _: current_tenant().memberships.get(user__email="alice@example.com").user_id)
    assert "within the coming year" in clerk.client.post(address, {"owner": alice, "due_on": day(-1)}).text
    clerk.client.post(address, {"owner": alice, "due_on": day(9)})
    (task,) = clerk(lambda _: open_tasks(TODAY))
    assert (task.record.owner_id, task.due_on) == (alice, day(9))


def test_nothing_is_left_to_send_to_somebody_who_was_erased(clerk):
    clerk.hears("Please send the ledger")
    clerk(lambda party: erase_party(party=party))
    assert clerk(lambda _: open_tasks(TODAY)) == []


def test_someone_who_has_left_gives_a_new_contact_who_is_greeted_by_name(clerk):
    clerk(lambda party: add_contact(party=party, phone="55500 00199", email="old@kaveri.example"))
    clerk.hears("He has left, write to our new accountant Meena at meena@kaveri.example")
    assert clerk.row.draft.startswith("Dear Meena,")
    assert (
        clerk.client.get(f"/t/acme/collect/{clerk.party.pk}/send/").context["form"].initial["email"]
        == "meena@kaveri.example"
    )


def test_a_wrong_number_retires_that_number_and_no_channel_without_an_address_is_advised(clerk):
    clerk(lambda party: add_contact(party=party, phone="55500 00199", email="ap@kaveri.example"))
    clerk.hears("Wrong number")
    clerk.waits_until(50)
    assert clerk(lambda party: list(party.contacts.values_list("phone", "email"))) == [("", "ap@kaveri.example")]
    assert (clerk.row.situation.hold, clerk.row.advice.tone, clerk.row.advice.channel) == (None, "firm", "email")


def test_a_reminder_goes_to_accounts_and_an_escalation_to_the_owner(clerk):
    for name, role in (("Meena", "accounts"), ("Mr Shah", "owner"), ("Raju", "")):
        clerk(
            lambda party, name=name, role=role: add_contact(
                party=party, name=name, role=role, email=f"{role}x@k.example"
            )
        )
    assert clerk.row.draft.startswith("Dear Meena,")
    clerk.waits_until(50)
    assert clerk.row.draft.startswith("Dear Mr Shah,")


def test_a_promise_noted_on_a_call_is_offered_to_confirm_and_the_call_counts_once(clerk):
    called = clerk.sends(channel="call", note="He will pay 1 lakh on Monday")
    confirm(clerk.client, clerk.client.get(called.url))
    assert clerk.promises == [(100000, "open")]
    logged = clerk(lambda party: list(party.interactions.order_by("pk").values_list("kind", "note")))
    assert logged == [("reminder", ""), ("reply", "He will pay 1 lakh on Monday")]


@pytest.mark.parametrize("text", ["Please send the ledger", "Please send the ledger, will pay on 30 June"])
def test_a_request_is_ours_to_do_until_it_is_sent(clerk, text):
    clerk.hears(text)
    clerk.waits_until(2)
    assert clerk.row.position == 1
    assert clerk.row.reason.startswith(f"Send what they asked for: “{text}”")
    home = clerk.client.get("/t/acme/").text
    assert all(words in home for words in ("send what they asked for", "bob@example.com", "Overdue since 18 Jun"))
    assert "₹" not in clerk.row.draft
    clerk.sends(channel="whatsapp", phone="55500 00199")
    clerk.client.post(f"/t/acme/outbox/{clerk(lambda _: Message.objects.get().pk)}/sent/")
    assert "asked for" not in clerk.row.reason + clerk.client.get("/t/acme/").text


def test_an_alarm_takes_the_debt_out_of_the_forecast_until_a_person_ends_it(clerk):
    clerk.hears("The company is under insolvency proceedings at NCLT")
    assert (clerk.row.situation.hold.kind, clerk.cash.counted, clerk.cash.doubtful) == ("alarm", 0, 100000_00)
    assert "decide what to do about their debt" in clerk.client.get("/t/acme/").text
    clerk.client.post(f"/t/acme/notices/{clerk(lambda _: Notice.objects.get().pk)}/end/")
    assert clerk.cash.counted == 100000_00


def test_an_opened_whatsapp_message_keeps_its_link_and_counts_once(clerk):
    clerk(lambda party: add_contact(party=party, phone="55500 00199"))
    clerk.sends()
    assert "https://wa.me/915550000199?text=" in clerk.client.get("/t/acme/collect/").text
    clerk.post("done")
    work()
    message = clerk(lambda _: Message.objects.get())
    assert message.state == "sent"
    clerk.waits_until(1)
    clerk.client.post(f"/t/acme/outbox/{message.pk}/sent/")
    assert clerk(lambda _: Interaction.objects.filter(kind="reminder").count()) == 1


def test_an_opened_message_with_a_statement_link_can_be_opened_again(clerk):
    clerk.sends(channel="whatsapp", phone="55500 00199", with_statement=True)
    again = clerk.client.post(f"/t/acme/outbox/{clerk(lambda _: Message.objects.get().pk)}/open/")
    assert "/statement/acme/" in again.context["text"]


def test_undoing_done_brings_back_what_they_had_asked_for(clerk):
    clerk.hears("Please send the ledger")
    work()
    clerk.post("done")
    assert clerk(lambda _: open_tasks(TODAY)) == []
    clerk(lambda _: undo_choice(choice=Choice.objects.get(kind="done")))
    assert [task.record.note for task in clerk(lambda _: open_tasks(TODAY))] == ["Please send the ledger"]


def test_nobody_is_greeted_by_name_if_another_channel_would_reach_somebody_else(clerk):
    clerk(lambda party: add_contact(party=party, name="Ramesh", phone="+919845012345", role="owner"))
    assert "Ramesh" in clerk.row.draft
    clerk(lambda party: add_contact(party=party, name="Sunita", email="sunita@kaveri.example", role="accounts"))
    assert clerk.row.draft.startswith("Dear Kaveri")
