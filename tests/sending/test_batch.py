from datetime import timedelta

import pytest

from decisions.collect.planning import build_plan
from decisions.collect.replies.handlers import receive_reply
from decisions.collect.unseen import IN_THE_BANK, UNREAD
from ledger.actions.parties import add_contact, add_party
from ledger.sources.bank.statements import add_statements
from tests.bank.statements import hdfc
from tests.sending.desk import ADDRESS, deliver, typed_in
from tests.support.cast import TODAY, bill, pay

PAGE = "/t/acme/collect/emails/"


@pytest.fixture
def others(desk):
    """Meru is advised an e-mail, like Kaveri. So is Nila, who has no address. Old Mill is advised a call."""
    with desk.inside():
        meru, nila, mill = (add_party(name=name) for name in ("Meru", "Nila", "Old Mill"))
        for party, due in [(meru, -10), (nila, -10), (mill, -90)]:
            bill(party, 900, due=due)
        for party, email in [(desk.party, ADDRESS), (meru, "meru@example.com"), (mill, "mill@example.com")]:
            add_contact(party=party, email=email)
        add_contact(party=mill, phone="55500 00177")
        build_plan(TODAY)
    return meru, nila, mill


def untouched(desk):
    return {name: value for form in desk.client.get(PAGE).context["forms"] for name, value in typed_in(form).items()}


def test_those_advised_an_email_who_have_an_address_are_ticked_and_go_once(desk, others, mail):
    assert len(desk.client.get(PAGE).context["forms"]) == 4
    values = untouched(desk)
    assert desk.client.post(PAGE, values).url == "/t/acme/outbox/"
    desk.client.post(PAGE, values)
    assert [form.row.party.name for form in desk.client.get(PAGE).context["forms"]] == ["Nila", "Old Mill"]
    deliver()
    assert sorted(mail.recipients) == [ADDRESS, "meru@example.com"]


def test_each_can_be_edited_left_out_or_given_an_address(desk, others, mail):
    meru, nila, _ = others
    values = untouched(desk) | {f"{nila.pk}-chosen": "on", f"{nila.pk}-email": "n@example.com", f"{nila.pk}-body": "Hi"}
    del values[f"{meru.pk}-chosen"]
    desk.client.post(PAGE, values)
    deliver()
    assert (mail.recipients, mail.texts[1]) == ([ADDRESS, "n@example.com"], "Hi")


def test_one_whose_figures_moved_comes_back_and_the_rest_go(desk, others, mail):
    values = untouched(desk)
    with desk.inside():
        pay(others[0], 400)
    [form] = desk.client.post(PAGE, values).context["forms"]
    assert "₹500.00" in form["body"].value()
    deliver()
    assert mail.recipients == [ADDRESS]


def test_ticking_none_sends_none_and_keeps_the_edits(desk, others, mail):
    values = {name: value for name, value in untouched(desk).items() if "chosen" not in name}
    page = desk.client.post(PAGE, values | {f"{desk.party.pk}-body": "My own words", "x-chosen": "on"}).text
    assert "My own words" in page
    assert not desk.messages


def test_with_no_mail_server_the_page_says_what_to_do_instead(desk):
    assert "No mail server is set up" in desk.client.post(PAGE, {f"{desk.party.pk}-chosen": "on"}).text


def writes(party):
    receive_reply(party=party, text="Paid", channel="email", received=TODAY, origin="mail")


def pays_into_the_bank(party):
    narration = f"NEFT CR-SBIN0001234-{party.name.upper()}-ACME-N123456789012345"
    add_statements(name="statement.csv", content=hdfc((TODAY, narration, 900)))


@pytest.mark.parametrize(("news", "why"), [(writes, UNREAD), (pays_into_the_bank, IN_THE_BANK)])
@pytest.mark.parametrize("is_approved", [True, False])
def test_news_that_nobody_has_seen_unticks_an_email_or_stops_it(desk, others, mail, clock, news, why, is_approved):
    if is_approved:
        desk.client.post(PAGE, untouched(desk))
    clock.shift(timedelta(minutes=1))
    with desk.inside():
        news(others[0])
    if not is_approved:
        assert why in desk.client.get(PAGE).text
        desk.client.post(PAGE, untouched(desk))
    deliver()
    assert (mail.recipients, [each.why for each in desk.messages if each.why]) == ([ADDRESS], [why] * is_approved)


def test_whoever_has_been_told_of_the_news_can_still_send(desk, others, mail, clock):
    with desk.inside():
        writes(others[0])
        pays_into_the_bank(others[0])
    clock.shift(timedelta(minutes=1))
    desk.client.post(PAGE, untouched(desk) | {f"{others[0].pk}-chosen": "on"})
    clock.shift(timedelta(minutes=1))
    with desk.inside():
        add_statements(name="later.csv", content=hdfc((TODAY, "INTEREST", 7)))
    deliver()
    assert "meru@example.com" in mail.recipients


def test_a_bank_credit_that_the_ledger_already_shows_is_no_news(desk, others):
    with desk.inside():
        pays_into_the_bank(others[0])
        bill(others[0], 4000, due=-12)
        pay(others[0], 900, on=0)
    assert IN_THE_BANK not in desk.client.get(PAGE).text
