from datetime import timedelta

import pytest
from django.utils import timezone

from api.v1.views import reviews as view
from ledger.actions.parties import add_party
from ledger.models import Review
from tenants.context import tenant_context
from tenants.errors import MunshiError
from tests.api.calls import problems
from tests.reviews.asking import ask, line, note_answers


@pytest.fixture
def answers(monkeypatch):
    return note_answers(monkeypatch, view)


@pytest.fixture
def review(acme, kaveri):
    with tenant_context(acme):
        return ask(kaveri, second=[line("Payment\nNEFT 7", 4900.5, on=-8), line("Note", None, on=None, currency="")])


def ids(api, **query):
    return [review["id"] for review in api.listed("reviews/", **query)]


def test_a_review_has_a_one_line_message_both_versions_and_the_words_of_its_answers(reader, kaveri, review):
    [found] = reader.listed("reviews/")
    assert found == reader.read(f"reviews/{review.pk}/")
    assert (found["id"], found["party"], found["kind"]) == (review.pk, kaveri.pk, "typed_credit")
    assert found["message"] == (
        "Kaveri Castings: Keep this entry, which your books do not show? "
        "Entered in Munshi: Payment UTR1, 8 Jun 2026, ₹5,000.00. "
        "Nearest in your books or bank: Payment NEFT 7, 9 Jun 2026, ₹4,900.50, and 1 more."
    )
    assert found["first"] == {
        "heading": "Entered in Munshi",
        "lines": [{"what": "Payment UTR1", "date": "2026-06-08", "amount": "5000.00", "currency": "INR"}],
    }
    assert found["second"]["lines"][1] == {"what": "Note", "date": None, "amount": None, "currency": ""}
    assert found["answers"] == {"yes": "Keep it: it is other money", "no": "Remove it"}


def test_the_list_is_paged_by_id_and_party_finds_every_review_that_holds_them(acme, api, kaveri, review):
    with tenant_context(acme):
        meru = add_party(name="Meru")
        partial = ask(None, "partial", others=[kaveri, meru])
    page = api.read("reviews/", limit=1)
    [last] = api.listed(page["next"])
    assert (page["results"][0]["id"], last["party"], last["others"]) == (review.pk, None, [kaveri.pk, meru.pk])
    assert (ids(api, party=kaveri.pk), ids(api, party=meru.pk)) == ([review.pk, partial.pk], [partial.pk])


def test_one_that_opens_later_is_missing_until_then_and_then_counts_as_a_change(acme, api, kaveri, clock, answers):
    with tenant_context(acme):
        earlier, later = ask(kaveri, opens=-3000), ask(kaveri, opens=1)
        saved = Review.objects.get(pk=earlier.pk).updated_at
    clock.move_to(saved + timedelta(days=2))  # The database stamps rows by its own clock.
    with tenant_context(acme):
        Review.objects.filter(pk=later.pk).update(opens_on=acme.today() + timedelta(days=1))
    since = timezone.now().isoformat()
    assert (ids(api, updated_since=saved.isoformat()), ids(api, updated_since=since)) == ([earlier.pk], [])
    assert api.get(f"reviews/{later.pk}/").status_code == 404
    assert api.post(f"reviews/{later.pk}/answer/", {"answer": "yes"}).status_code == 404
    clock.shift(timedelta(days=1))
    assert ids(api, updated_since=since) == [later.pk]


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_an_answer_takes_effect_once_and_a_retry_gets_the_same_response(api, review, answers, answer):
    path, body = f"reviews/{review.pk}/answer/", {"answer": answer}
    first, retry = api.post(path, body, key="k"), api.post(path, body, key="k")
    assert (first.status_code, retry.status_code, api.post(path, body).status_code) == (200, 200, 404)
    assert first.json() == retry.json() == {"id": review.pk, "answer": answer}
    assert (answers, ids(api)) == ([(review.pk, answer == "yes")], [])


@pytest.mark.parametrize("body", [{}, {"answer": "maybe"}, {"answer": None}, {"answer": False}])
def test_anything_but_yes_or_no_is_refused(api, review, answers, body):
    assert (problems(api.post(f"reviews/{review.pk}/answer/", body)), answers) == ({(None, "answer")}, [])


def test_a_refused_answer_leaves_the_review_open(api, review, monkeypatch):
    def refuse(*, review, yes):
        review.delete()
        raise MunshiError("An import is being loaded.")

    monkeypatch.setattr(view, "answer_review", refuse)
    refusal = api.act(f"reviews/{review.pk}/answer/", 400, answer="yes")
    assert (refusal["error"]["message"], ids(api)) == ("An import is being loaded.", [review.pk])
