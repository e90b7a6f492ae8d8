"""With the real Hindsight and a scripted model, which shows the wiring and nothing about a real model's judgement."""

import json
import re
import time

import pytest

from config.samples.quiet import load_journey
from decisions.keep.handlers import reflect
from ledger.actions.events import withdraw_event
from memory import gateway
from memory.gateway import Bank
from memory.models import party_tag
from memory.playbook.actions import set_full_extraction, set_retired
from memory.playbook.models import Entry
from tenants.context import tenant_context
from tests.keep.customers import FIRST_ORDER, advice, quiet, signal_of
from tests.keep.test_stories import BARGAINER, ENTHUSIAST
from tests.support.cast import work
from tests.support.commands import PATIENCE_SECONDS
from tests.support.model import (
    _reflection_turn,
    failure,
    is_reflection_summary,
    is_reflection_synthesis,
    is_reflection_turn,
    material,
)

# What the model concludes when it is shown those words.
READINGS = {
    "Ordered only after being given a discount": ("They buy on price.", "A loyalty rate", "price"),
    "straight away at full price": ("They buy the best.", "A demonstration of what they have not tried", "capability"),
}


def scripted(request):
    """It sees only what Hindsight shows it, so it can be right only if the customer's own story reaches it."""
    shown = " ".join(each["content"] for each in request["messages"][1:])
    if is_reflection_summary(request):
        return json.loads(re.search(r"<<(.*)>>", material(request))[1])
    if is_reflection_turn(request):
        turn = _reflection_turn(request)
        answer = turn.get("call", {}).get("arguments", turn)
        if "answer" in answer:
            answer["answer"] = conclusion(shown)
        return turn
    if is_reflection_synthesis(request):
        return conclusion(shown)
    if "[CUSTOMER]" in shown:  # A reminder to reword.
        return failure(400)
    portrait, _, motive = next((reading for words, reading in READINGS.items() if words in shown), (None,) * 3)
    if facts := re.findall(r"^\[(F\d+)\] ", material(request), re.MULTILINE):
        lasting = {"about": "them", "kind": "lasting", "existing": [], "adds": "yes", "new": [portrait]}
        return {"facts": [{"fact_id": each, **lasting} for each in facts], "deletes": []}
    words = next(words for words in READINGS if words in shown)
    fact = {"what": words, "when": "N/A", "where": "N/A", "who": "N/A", "why": "N/A", "fact_type": "world"}
    return {"facts": [fact | {"fact_kind": "conversation", "entities": [], "labels": {"motive": motive}}]}


def conclusion(shown):
    for words, (portrait, play, _) in READINGS.items():
        if "Which one of these plays" in shown and portrait in shown:
            return f"<<{json.dumps({'play': play, 'why': 'It matches their motive.'})}>>"
        if "Who is this customer?" in shown and words in shown:
            return f"<<{json.dumps({'portrait': portrait, 'quotes': [words]})}>>"
    return "It suits those who came for it."


@pytest.fixture
def both(acme, reflecting_hindsight, model, settings):
    settings.GROQ_DAILY_TOKENS = 300_000
    model.always(scripted)
    with tenant_context(acme):
        slow, quick = quiet("Slow"), quiet("Quick")
        load_journey(slow, BARGAINER, FIRST_ORDER)
        load_journey(quick, ENTHUSIAST, FIRST_ORDER)
    return slow, quick


def test_two_reflections_choose_the_play_and_an_unsound_one_leaves_that_of_their_motive(acme, both, model):
    slow, quick = both
    work()
    for party, key in ((slow, "loyalty-rate"), (quick, "demonstration")):
        answer, decision = advice(acme, party)
        assert (answer.play.key, answer.source) == (key, "reflection")
        assert all(each.day <= FIRST_ORDER for each in answer.episodes)
        assert "Full extraction is off" in "\n".join(decision.steps)
    assert sum(map(is_reflection_summary, model.requests)) == 4
    assert any("No offer goes to a customer" in each["messages"][0]["content"] for each in model.requests)

    def quotes_the_other_customer(request):
        stolen = {"portrait": "They buy the best.", "quotes": ["straight away at full price"]}
        return stolen if is_reflection_summary(request) else scripted(request)

    model.always(quotes_the_other_customer)
    with tenant_context(acme):
        withdraw_event(event=slow.events.get(kind="enquiry"))
    work()
    answer, decision = advice(acme, slow)
    assert (answer.play.key, answer.source) == ("loyalty-rate", "motive")
    assert "did not pass" in "\n".join(signal_of(acme, slow).reflection.steps)


def test_full_extraction_shows_their_own_labelled_observations_and_a_mental_model(acme, both, alice):
    slow, quick = both
    with tenant_context(acme):
        set_full_extraction(on=True)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        work()
        with tenant_context(acme):
            if not reflect.is_pending():
                break
        assert time.monotonic() < deadline
        time.sleep(0.3)

    for party, observed, absent in (
        (slow, "They buy on price. [motive:price]", "the best"),
        (quick, "[motive:capability]", "on price"),
    ):
        steps = "\n".join(advice(acme, party)[1].steps)
        assert observed in steps, signal_of(acme, party).reflection
        assert absent not in steps
        assert re.search(r"Mental model of “.*”\nIt suits those who came for it.", steps)
    assert "motive:price" in alice.get(f"/t/acme/keep/cases/{signal_of(acme, slow).pk}/").text

    with tenant_context(acme):
        play = Entry.objects.get(key="loyalty-rate")
        set_retired(entry=play, retired=True)
        set_full_extraction(on=False)
    work()
    assert gateway.mental_models.texts(acme) == {}
    assert gateway.extraction.observations(acme, tags=[party_tag(slow.pk)]) == []
    assert not [name for name in gateway.document_ids(acme, Bank.RELATIONSHIPS) if name.startswith("study")]
