"""A reminder goes through a real mail server, and what comes back is read from a real Dovecot."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from config.celery import app
from config.checks import unsafe_settings
from config.checkup.inbox import check_inbox
from config.settings import addresses
from decisions.collect.queries import choices_on, todays_row
from decisions.collect.replies.actions import forget_unconfirmed
from decisions.inbox import polling, tasks
from decisions.inbox.addresses import change_forwarding_address, forwarding_address
from decisions.inbox.models import Bookmark
from decisions.inbox.polling import read_mailbox
from decisions.inbox.queries import mailbox_is_down
from decisions.inbox.reading.mime import MOST_BYTES
from decisions.sending.queries import usual_address
from ledger.actions.erasing import erase_party
from ledger.actions.merging import merge_parties
from ledger.actions.parties import add_contact, add_party, update_contact
from ledger.models import Promise
from tenants.context import tenant_context
from tenants.errors import MunshiError
from tests.erasing.searching import columns_holding
from tests.inbox.letters import answer, bounce, letter, plus_address
from tests.inbox.reading import INBOX, cards, is_paused, replies, said, tap
from tests.sending.desk import ADDRESS, deliver
from tests.support.cast import TODAY, bill, day, work
from tests.support.commands import wait_for


def forwarding(firm):
    with tenant_context(firm):
        change_forwarding_address()
        return forwarding_address()


def test_a_promise_by_mail_pauses_them_until_one_tap_confirms_it_and_tomorrow_cites_it(desk, reminder, post, clock):
    assert reminder["Reply-To"] == f"bob@example.com, {plus_address(reminder)}"
    post(answer(reminder, "We will pay 2,000 on Friday."))
    assert is_paused(desk)
    assert "1 unread message" in desk.page()
    (card,) = cards(desk.client)
    assert said(card, ".said") == "We will pay 2,000 on Friday."
    assert said(card, ".to-record") == "A promise to pay ₹2,000.00 by Fri 19 Jun 2026."
    assert "S/88" in said(card, "details")

    assert [tap(desk.client, card, "Confirm")["Location"] for _ in range(2)] == [INBOX, INBOX]
    assert (cards(desk.client), is_paused(desk)) == ([], False)
    clock.shift(timedelta(days=1))
    desk.page()
    work()
    with desk.inside():
        assert list(Promise.objects.values_list("date", "due_date", "amount")) == [(TODAY, day(2), 2000_00)]
        assert "Promised ₹2,000.00 by 19 Jun" in todays_row(desk.party.pk).reason


def test_a_second_promise_says_which_it_replaces_and_a_doubtful_one_gets_no_single_tap(desk, reminder, post):
    post(answer(reminder, "Will pay on Friday"), answer(reminder, "Sorry, will pay on Monday"))
    tap(desk.client, cards(desk.client)[0], "Confirm")
    post(answer(reminder, "Will make a part payment on Tuesday"))
    second, vague = cards(desk.client)
    assert "Instead of ₹5,000.00 by 19 Jun" in said(second, ".to-record")
    assert vague.find("button", string="Confirm") is None
    assert "How much?" in desk.client.get(vague.find("a", string="Look closer")["href"]).text


def test_each_mail_is_taken_once_and_the_mailbox_is_left_as_it_was(desk, reminder, imap, post, monkeypatch):
    first, second = answer(reminder, "One"), answer(reminder, "Two")
    imap.deliver(first, first, second)
    take = polling.take

    def die_after_taking(raw, **when):
        take(raw, **when)
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(polling, "take", die_after_taking)
        with pytest.raises(SystemExit):
            read_mailbox()
    read_mailbox()
    before = Bookmark.objects.get().uid_validity
    imap.renumber()
    post(answer(reminder, "Three"))
    read_mailbox()
    assert Bookmark.objects.get().uid_validity != before
    assert replies(desk.firm, "text") == ["One", "Two", "Three"]
    with imap.client() as client:
        client.select_folder("INBOX", readonly=True)
        assert len(client.search("UNSEEN")) == 4


def test_the_address_alone_decides_the_firm(desk, other, reminder, imap, post):
    ours, theirs, in_thread = plus_address(reminder), forwarding(other), {"In_Reply_To": reminder["Message-ID"]}
    wrong = [
        imap.address,
        ours.replace(f"+{desk.firm.pk}.", f"+{other.pk}."),
        imap.address.replace("@", f"+{desk.firm.pk}.{'0' * 20}@"),
        ours.replace("munshi.example", "elsewhere.example"),
    ]
    post(*(letter(f"Lost {ours}", sender=ADDRESS, to=to, **in_thread) for to in wrong))
    post(letter("Theirs", sender=ADDRESS, to=theirs, **in_thread), letter("Ours", sender=ADDRESS, to=ours.upper()))
    assert replies(desk.firm, "text", "party") == [("Ours", desk.party.pk)]
    assert replies(other, "text", "party") == [("Theirs", None)]


def test_the_thread_then_the_sender_suggests_the_customer_and_a_person_settles_the_rest(desk, reminder, post):
    with desk.inside():
        add_contact(party=(meru := add_party(name="Meru Mills")), email="m@meru.example")
    desk.client.post(f"{INBOX}forwarding-address/")
    with desk.inside():
        to = forwarding_address()
    post(
        answer(reminder, "A", sender="m@meru.example"),
        letter("B", sender="Meru <M@meru.example>", to=to),
        letter("C", sender="boss@home.example", to=plus_address(reminder)),
        letter("D", sender='"m@meru.example" <new@meru.example>', to=to),
    )
    assert replies(desk.firm, "party") == [desk.party.pk, meru.pk, desk.party.pk, None]
    assert ["Not one of their contacts" in card.text for card in cards(desk.client)] == [True, False, True, False]
    place = cards(desk.client)[-1].find("a", string="Choose the customer")["href"]
    assert "No customer has that name" in desk.client.post(place, {"customer": "Nobody"}).text
    desk.client.post(place, {"customer": "meru", "keep_sender": "on"})
    post(letter("E", sender="new@meru.example", to=to))
    forwarding(desk.firm)
    post(letter("To the old address", sender="new@meru.example", to=to))
    assert replies(desk.firm, "party")[3:] == [meru.pk, meru.pk]


def test_a_card_is_not_confirmed_for_a_customer_whom_it_did_not_show(desk, reminder, post):
    with desk.inside():
        bill(add_party(name="Meru"), 9000, due=-5)
    post(answer(reminder, "Will pay on Friday"))
    (card,) = cards(desk.client)
    desk.client.post(card.find("a", string="Another customer")["href"], {"customer": "Meru"})
    assert "just been given to another customer" in tap(desk.client, card, "Confirm").text
    assert replies(desk.firm, "interaction") == [None]


def test_a_forward_is_read_as_the_customers_on_the_day_they_wrote_and_a_colleague_is_not(desk, reminder, post):
    to = forwarding(desk.firm)
    head = f"From: Ravi <{ADDRESS}>\nDate: Mon, Jun 15, 2026 at 9:30 AM\nSubject: Dues\nTo: <bob@example.com>"
    inline = f"FYI, chase by 30 June\n\n---------- Forwarded message ---------\n{head}\n\nWill pay tomorrow"
    original = answer(reminder, "Cheque is ready")
    attached = letter("See this", sender="bob@example.com", to=to, subject="Fwd: Dues")
    attached.add_attachment(original)
    colleague = answer(reminder, "Please pay by Friday", sender="alice@example.com")
    post(letter(inline, sender="bob@example.com", to=to, subject="Fwd: Dues"), attached, original, colleague)
    assert replies(desk.firm, "text", "party", "received") == [
        ("Will pay tomorrow", desk.party.pk, day(-2)),
        ("Cheque is ready", desk.party.pk, TODAY),
    ]


def forwarded(text, *, by, to, sender=ADDRESS, note="FYI", **headers):
    head = f"From: {sender}\nDate: Wed, Jun 17, 2026 at 9:30 AM\nSubject: Fwd: Dues"
    body = f"{note}\n\n---------- Forwarded message ---------\n{head}\n\n{text}"
    return letter(body, sender=by, to=to, subject="Fwd: Dues", **headers)


def test_a_reply_that_the_firm_also_forwards_is_taken_once_whichever_comes_first(desk, reminder, post):
    by_bob = {"by": "bob@example.com", "to": forwarding(desk.firm)}
    post(answer(reminder, "Will pay on Friday"), forwarded("Will pay\non Friday", **by_bob))
    post(forwarded("Noted", **by_bob), answer(reminder, "Noted"), forwarded("Will pay on Monday", **by_bob))
    assert replies(desk.firm, "text") == ["Will pay on Friday", "Noted", "Will pay on Monday"]


def test_forwards_are_opened_as_far_as_the_customer_and_the_firms_own_words_are_never_theirs(desk, reminder, post):
    by_bob = {"by": "bob@example.com", "to": forwarding(desk.firm)}
    theirs = forwarded("Debited 5,000", by=ADDRESS, to="", sender="alerts@bank.example", note="We have paid")
    sams = forwarded(theirs.get_content(), by="sam@sales.example", to="", note="Check by Friday")
    post(forwarded(sams.get_content(), sender="sam@sales.example", **by_bob))
    post(forwarded("Please pay by Friday", sender="alice@example.com", References=reminder["Message-ID"], **by_bob))
    assert replies(desk.firm, "text", "party") == [("We have paid", desk.party.pk), ("Please pay by Friday", None)]
    assert all(words in replies(desk.firm, "whole")[0] for words in ("Check by Friday", "Debited 5,000"))


def test_mail_from_an_address_that_two_customers_share_pauses_both_until_it_is_placed(desk, post):
    with desk.inside():
        for party in (desk.party, add_party(name="Kaveri Forgings")):
            add_contact(party=party, email="Group@kaveri.example")
    post(letter("We have paid", sender="group@kaveri.example", to=forwarding(desk.firm)))
    assert (replies(desk.firm, "party"), is_paused(desk)) == ([None], True)
    desk.client.post(cards(desk.client)[0].find("a", string="Choose the customer")["href"], {"customer": "Forgings"})
    assert not is_paused(desk)


def test_an_automatic_reply_changes_nothing_unless_a_person_says_that_it_is_not_one(desk, reminder, post):
    post(answer(reminder, "Away. I will be back on 30 June.", Auto_Submitted="auto-replied"))
    post(bounce(reminder, action="delayed", status="4.4.1"))
    assert (cards(desk.client), is_paused(desk), desk.states, len(desk.reminders)) == ([], False, ["sent"], 1)
    tap(desk.client, cards(desk.client, "?section=automatic")[-1], "A person wrote this")
    assert is_paused(desk)
    tap(desk.client, cards(desk.client)[0], "Dismiss")
    assert not is_paused(desk)
    tap(desk.client, cards(desk.client, "?section=read")[0], "Put it back to read")
    assert is_paused(desk)


def test_only_what_machines_wrote_is_ever_tidied_away(desk, reminder, post, clock):
    post(answer(reminder, "Away", Auto_Submitted="auto-replied"), answer(reminder, "Noted"))
    clock.shift(timedelta(days=400))
    with desk.inside():
        forget_unconfirmed()
    assert (replies(desk.firm, "text"), is_paused(desk)) == (["Noted"], True)


def test_a_hard_bounce_marks_the_address_and_the_reminder_stops_counting(desk, reminder, post):
    post(bounce(reminder))
    assert (desk.states, desk.reminders, is_paused(desk)) == (["bounced"], [], False)
    assert f"The e-mail to {ADDRESS} came back" in cards(desk.client)[0].text
    with desk.inside():
        assert not choices_on(TODAY)
    assert "Bounced" in desk.page(f"customers/{desk.party.pk}/")
    desk.approve()
    deliver()
    assert desk.states == ["bounced", "stopped"]
    with desk.inside():
        assert usual_address(desk.party.pk, "email") == ""
        update_contact(contact=desk.party.contacts.get(), name="", phone="", email=ADDRESS, role="")
        assert usual_address(desk.party.pk, "email") == ADDRESS


@pytest.mark.parametrize(
    ("how", "state"), [({"status": "5.2.2"}, "bounced"), ({"address": "left@kaveri.example"}, "sent")]
)
def test_a_full_mailbox_or_somebody_elses_failure_is_shown_and_marks_no_address(desk, reminder, post, how, state):
    post(bounce(reminder, **how))
    assert (desk.states, len(cards(desk.client))) == ([state], 1)
    with desk.inside():
        assert usual_address(desk.party.pk, "email") == ADDRESS


def test_mail_is_shown_as_text_and_a_large_or_nested_one_stops_nothing(desk, reminder, post):
    to = plus_address(reminder)
    html = letter("", sender=ADDRESS, to=to, subject="<img src=x>")
    html.set_content('<img src="https://spy.example/1.png"><p>Noted &lt;script&gt;1&lt;/script&gt;</p>', "html")
    large = answer(reminder, "Cheque attached")
    large.add_attachment(bytes(MOST_BYTES), maintype="image", subtype="jpeg", filename="cheque.jpg")
    nested = f"From: {ADDRESS}\nTo: {to}\n".encode() + b"Content-Type: message/rfc822\n\n" * 50 + b"Deep"
    post(html, large, nested, answer(reminder, "Last"))
    shown = cards(desk.client)
    assert [said(card, ".said")[:24] for card in shown] == [
        "Noted <script>1</script>",
        "Cheque attached",
        "Munshi could not open th",
        "Last",
    ]
    assert "cheque.jpg" in shown[1].text
    assert not any(card.select("img, script") or "spy.example" in str(card) for card in shown)


def test_a_mail_that_trips_the_reader_is_listed_and_holds_up_no_other(desk, reminder, post, monkeypatch):
    monkeypatch.setattr("decisions.inbox.reading.mime.html_as_text", lambda html: 1 / 0)
    odd = answer(reminder, "")
    odd.set_content("<p>Odd</p>", "html")
    post(odd, answer(reminder, "Noted"))
    assert [text[:6] for text in replies(desk.firm, "text")] == ["Munshi", "Noted"]
    assert [bool(card.find("button", string="Confirm")) for card in cards(desk.client)] == [False, True]


def test_the_clock_has_a_worker_read_the_mailbox(committed_db, desk, reminder, imap):
    imap.deliver(answer(reminder, "Noted"))
    app.loader.import_default_modules()
    app.tasks[app.conf.beat_schedule["poll"]["task"]]()
    wait_for(lambda: not tasks._reading.locked(), "the poll")
    assert replies(desk.firm, "text") == ["Noted"]


def test_a_reply_follows_its_customer_through_a_merge(desk, reminder, post):
    with desk.inside():
        merge_parties(party=desk.party, into=(into := add_party(name="Kaveri Group")))
    post(answer(reminder, "Noted"))
    assert replies(desk.firm, "party") == [into.pk]


def test_erasure_reaches_their_mail_and_reading_the_mailbox_again_brings_none_back(
    committed_db, desk, reminder, imap, post, postgres
):
    to = forwarding(desk.firm)
    post(answer(reminder, "xylophonic"), letter("xylophonic", sender="ravi@home.example", to=to))
    post(letter("On Monday, ravi@home.example wrote:\n> xylophonic", sender="bob@example.com", to=to))
    post(letter("Ask bhairavi@home.example", sender="bob@example.com", to=to))
    with desk.inside():
        add_contact(party=desk.party, email="Ravi@home.example")
        erase_party(party=desk.party)
    work()
    imap.renumber()
    post(answer(reminder, "xylophonic again"))
    assert columns_holding(postgres.owner_url, "xylophonic") == set()
    assert "Ask bhairavi@home.example" in replies(desk.firm, "text")


def test_a_mailbox_that_cannot_be_read_is_said_to_be_down_and_loses_nothing(desk, reminder, post, settings, clock):
    post()
    good, settings.INBOX = settings.INBOX, replace(settings.INBOX, password="wrong")
    clock.shift(timedelta(minutes=16))
    post(answer(reminder, "Noted"))
    assert mailbox_is_down()
    assert "has not been able to read" in desk.client.get(INBOX).text
    settings.INBOX = good
    post()
    assert (mailbox_is_down(), replies(desk.firm, "text")) == (False, ["Noted"])
    assert Bookmark.objects.get().read_at > timezone.now() - timedelta(minutes=1)


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({}, "It opens"),
        ({"password": "wrong"}, "refused the user or password"),
        ({"folder": "Missing"}, "refused to open the folder"),
        ({"scheme": "imap+tls"}, "certificate is not trusted"),
        ({"scheme": "imaps"}, "does not offer the encryption"),
    ],
)
def test_the_check_says_what_to_change(db, imap, settings, change, advice):
    settings.INBOX = replace(settings.INBOX, **change)
    assert advice in next(check_inbox()).text


@pytest.mark.parametrize(("scheme", "port"), [("imaps", "tls_port"), ("imap+tls", "port")])
def test_it_opens_over_tls_once_the_certificate_is_trusted(db, dovecot, imap, settings, monkeypatch, scheme, port):
    monkeypatch.setenv("SSL_CERT_FILE", str(dovecot.certificate))
    settings.INBOX = replace(settings.INBOX, scheme=scheme, port=getattr(dovecot, port))
    assert "It opens" in next(check_inbox()).text


def test_the_setting_is_refused_without_quoting_it(monkeypatch, settings):
    for url in ("pop3://a%40b.example:hush@h", "imaps://name:hush@h", "imaps://a+b%40c.example:hush@h"):
        monkeypatch.setenv("INBOX_URL", url)
        with pytest.raises(MunshiError, match="INBOX_URL must look like") as refusal:
            addresses.inbox()
        assert "hush" not in str(refusal.value)
    monkeypatch.setenv("INBOX_URL", "imap://name:hush@mail.example.com/Replies?address=In@example.com")
    settings.INBOX = account = addresses.inbox()
    assert (account.port, account.folder, account.tagged("x")) == (143, "Replies", "in+x@example.com")
    assert any("INBOX_URL would carry" in problem for problem in unsafe_settings())
