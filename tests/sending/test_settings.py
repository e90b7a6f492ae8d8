from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from decisions.sending.models import Sender
from tenants.context import tenant_context
from tenants.models import AuditEntry
from tests.sending.desk import deliver

PAGE = "/t/acme/settings/sending/"
FORM = {"name": "Acme Accounts", "signature": "Alice", "quiet_from": "20:00", "quiet_until": "09:00"}


def test_an_admin_saves_the_settings_with_an_audit_entry_and_a_member_cannot(acme, alice, bob):
    values = FORM | {"upi_id": "acme@okbank"}
    assert bob.post(PAGE, values).status_code == 403
    assert alice.post(PAGE, values).status_code == 302
    with tenant_context(acme):
        assert AuditEntry.objects.get(change="sender_changed").details["upi_id"] == ["", "acme@okbank"]


@pytest.mark.parametrize(
    "wrong",
    [{"name": "Acme\r\nBcc: spy@example.com"}, {"reply_to": "a@example.com\nBcc: b"}, {"upi_id": "a1@bank&am=1"}],
    ids=str,
)
def test_a_setting_that_would_smuggle_something_in_is_refused(alice, wrong):
    assert alice.post(PAGE, FORM | wrong).context["form"].errors.keys() == wrong.keys()


def test_a_test_goes_once_to_whoever_asked_even_at_night(alice, mail, clock):
    clock.shift(timedelta(hours=11))
    for _ in range(2):
        alice.post(PAGE, FORM | {"test": ""})
    deliver()
    assert mail.recipients == ["alice@example.com"]
    assert mail.received[0]["From"] == "Acme Accounts <munshi@localhost>"
    assert mail.texts[0].endswith("Regards,\nAlice")
    assert 'data-state="sent"' in alice.get(PAGE).text


def test_a_test_says_at_once_that_the_server_is_down(alice, mail):
    mail.stop()
    alice.post(PAGE, FORM | {"test": ""})
    deliver()
    assert 'data-state="failed"' in alice.get(PAGE).text


@pytest.mark.parametrize(
    ("quiet", "now", "first_chance"),
    [
        ((20, 9), "2027-03-10T19:59", "2027-03-11T03:59"),
        ((20, 9), "2027-03-10T20:00", "2027-03-11T17:00"),
        ((20, 9), "2027-03-11T08:59", "2027-03-11T17:00"),
        ((20, 9), "2027-03-13T22:00", "2027-03-14T16:00"),  # The clocks go forward that night.
        ((13, 14), "2027-03-10T13:30", "2027-03-10T22:00"),
        ((9, 9), "2027-03-10T09:00", "2027-03-10T17:00"),
    ],
)
def test_the_quiet_hours_follow_the_firms_own_clock(quiet, now, first_chance):
    sender = Sender(quiet_from=time(quiet[0]), quiet_until=time(quiet[1]))
    local = datetime.fromisoformat(now).replace(tzinfo=ZoneInfo("America/Los_Angeles"))
    assert sender.first_chance(local) == datetime.fromisoformat(first_chance).replace(tzinfo=UTC)
