from datetime import timedelta

import pytest

from ledger.actions.events import withdraw_event
from ledger.actions.imports import load_batch, read_batch, upload_file
from ledger.actions.previews import preview_batch
from ledger.actions.undoing import undo_batch
from ledger.importing.errors import BadFile
from ledger.models import CustomerEvent, Party
from tenants.context import tenant_context
from tests.support.cast import TODAY

HEADINGS = "Customer,Date,Event,Note,Event ID,Resolved on\n"
VIEW = "Kaveri Castings,2026-05-02,page view,,,\n"
COMPLAINT = "Kaveri Castings,2026-05-01,complaint,Came bent,7,\n"


def load(text):
    batch = upload_file(name="events.csv", content=text.encode())
    load_batch(batch=batch, books=read_batch(batch))
    return batch


def test_loading_again_changes_nothing_and_brings_back_nothing_withdrawn(in_acme):
    text = HEADINGS + COMPLAINT + VIEW * 2
    preview_batch(batch=(waiting := upload_file(name="events.csv", content=text.encode())))
    assert dict(waiting.preview["changes"]) == load(text).counts == {"new customers": 1, "new events": 3}
    withdraw_event(event=CustomerEvent.objects.latest("pk"))
    assert load(text).counts == {}
    assert CustomerEvent.objects.filter(reversed_on=None).count() == 2


def test_a_later_file_corrects_by_id_and_each_can_be_undone(in_acme):
    first = load(HEADINGS + COMPLAINT)
    second = load(HEADINGS + "Kaveri Castings,2026-05-01,complaint,Came rusted,7,2026-05-09\n")
    assert [(each.note, each.resolved_on.day) for each in CustomerEvent.objects.all()] == [("Came rusted", 9)]
    undo_batch(batch=second)
    assert list(CustomerEvent.objects.values_list("note", "resolved_on")) == [("Came bent", None)]
    undo_batch(batch=first)
    assert (CustomerEvent.objects.count(), Party.objects.count()) == (0, 0)


def test_an_undated_origin_is_dated_today_and_is_the_same_tomorrow(in_acme, clock):
    sheet = "Customer,Why they came\nKaveri Castings,Our price\n"
    load(sheet)
    clock.shift(timedelta(days=1))
    assert load(sheet).counts == {}
    assert list(CustomerEvent.objects.values_list("kind", "date", "note")) == [("origin", TODAY, "Our price")]


def test_an_event_yet_to_come_is_refused(in_acme):
    with pytest.raises(BadFile, match="Row 2 has the date 2 May 2027"):
        load(HEADINGS + VIEW.replace("2026", "2027"))


def test_page_views_fold_into_one_line_until_the_history_is_asked_for(acme, kaveri, bob):
    with tenant_context(acme):
        load(HEADINGS + COMPLAINT + VIEW * 40)
        complaint, *views = CustomerEvent.objects.order_by("pk")
    page = bob.get(f"/t/acme/customers/{kaveri.pk}/").text
    assert "40 page views" in page
    assert f'<li id="event-{complaint.pk}">' in page
    assert ">Resolve</button>" in page
    history = bob.get(f"/t/acme/customers/{kaveri.pk}/?history").text
    assert all(f'<li id="event-{each.pk}">' in history for each in (complaint, *views))
