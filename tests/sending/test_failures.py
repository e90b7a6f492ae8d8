"""When the worker or the mail server lets an e-mail down."""

from datetime import timedelta

import pytest
from django.core.mail.backends.smtp import EmailBackend

from decisions.sending.models import StatementLink
from tenants.jobs.sweeper import recover_lost_jobs
from tests.sending.desk import deliver, run_mail_jobs
from tests.support.cast import pay

pytestmark = pytest.mark.usefixtures("mail")


def test_a_worker_that_dies_while_sending_leaves_it_unknown_until_a_person_sends_it_again(
    desk, mail, clock, monkeypatch
):
    close = EmailBackend.close

    def die(backend):
        close(backend)
        raise SystemExit

    desk.approve()
    with monkeypatch.context() as patch:
        patch.setattr(EmailBackend, "close", die)
        with pytest.raises(SystemExit):
            run_mail_jobs()
    for _ in range(3):
        clock.shift(timedelta(minutes=4))
        recover_lost_jobs()
        run_mail_jobs()
    assert (len(mail.received), desk.states, desk.reminders) == (1, ["unknown"], [])
    assert "First say if the last message went" in desk.approve().text

    [lost] = desk.messages
    desk.press("again", lost)
    desk.press("again", lost)
    run_mail_jobs()
    assert (len(mail.received), desk.states) == (2, ["repeated", "sent"])


def test_a_server_that_hangs_up_without_answering_leaves_it_unknown_and_a_person_can_say_it_went(desk, mail, clock):
    mail.hangs_up = True
    desk.approve()
    deliver()
    clock.shift(timedelta(hours=1))
    deliver()
    assert (len(mail.received), desk.states) == (1, ["unknown"])
    assert "It may have reached them" in desk.page()
    desk.press("sent")
    assert (desk.states, len(desk.reminders)) == (["sent"], 1)


def test_sending_again_checks_the_ledger_afresh(desk, mail):
    mail.hangs_up = True
    desk.approve()
    deliver()
    with desk.inside():
        pay(desk.party, 5000)
    desk.press("again")
    assert desk.states == ["unknown"]
    assert "Nothing is owed now." in desk.page("outbox/")


@pytest.mark.parametrize("stage", ["answer_to_recipient", "answer_to_data"])
def test_a_refusal_is_shown_in_the_servers_words_and_is_not_counted_as_a_reminder(desk, mail, stage):
    setattr(mail, stage, "550 No such mailbox")
    desk.approve(with_statement="on")
    deliver()
    assert (desk.states, desk.reminders) == (["failed"], [])
    assert "550 No such mailbox" in desk.page()
    with desk.inside():
        assert not StatementLink.objects.exists()


@pytest.mark.parametrize("trouble", ["down", "busy"])
def test_an_email_waits_out_an_outage_and_goes_once(desk, mail, clock, trouble):
    if trouble == "down":
        mail.stop()
    mail.answer_to_recipient = "451 Try later"
    desk.approve()
    deliver()
    assert desk.states == ["queued"]
    assert "keeps trying" in desk.page()
    if trouble == "down":
        mail.start()
    mail.answer_to_recipient = None
    clock.shift(timedelta(minutes=6))
    deliver()
    assert (len(mail.received), desk.states, desk.messages[0].why) == (1, ["sent"], "")


def test_an_outage_of_over_a_day_hands_it_back_to_a_person(desk, mail, clock):
    mail.answer_to_recipient = "451 Try later"
    desk.approve()
    for hours in (0, 10, 15):
        clock.shift(timedelta(hours=hours))
        deliver()
    assert desk.states == ["failed"]


def test_an_email_is_not_called_sent_if_the_mail_server_has_been_taken_away(desk, settings):
    desk.approve()
    settings.MAIL_CONFIGURED = False
    deliver()
    assert (desk.states, desk.reminders) == (["failed"], [])
