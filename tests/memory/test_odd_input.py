"""No single episode or query holds up the others."""

import pytest

from ledger.actions.conversations import log_interaction
from memory import gateway
from memory.gateway import Bank, Document
from memory.grounding.figures import figures_in
from memory.models import Recall
from tenants.context import tenant_context
from tests.support.cast import day, work


def test_a_lone_emoji_does_not_stop_a_customers_precedents(hindsight, acme, kaveri):
    with tenant_context(acme):
        said = [
            log_interaction(party=kaveri, day=day(on), kind="reply", channel="whatsapp", note=words)
            for on, words in [(-9, "Our client has not paid us"), (-5, "👍"), (-1, "Still waiting for our client")]
        ]
    work()
    with tenant_context(acme):
        assert f"interaction-{said[0].pk}" in Recall.objects.get(document_id=f"interaction-{said[2].pk}").similarities


@pytest.mark.parametrize("odd", [Document("odd", " ", None, ["t"]), Document("odd", "Text", None, ["t\0"])])
def test_a_document_that_hindsight_refuses_does_not_stop_its_batch(hindsight, acme, odd):
    gateway.create_banks(acme)
    gateway.retain(acme, Bank.RELATIONSHIPS, [odd, Document("sound", "They paid on time.", None, ["t"])])
    assert gateway.document_ids(acme, Bank.RELATIONSHIPS) - {"odd"} == {"sound"}


@pytest.mark.parametrize("query", ["👍", "...", "_", "a\0b", "👍" * 400 + " late"])
def test_a_query_that_hindsight_refuses_finds_nothing(hindsight, acme, query):
    gateway.create_banks(acme)
    assert gateway.recall(acme, Bank.RELATIONSHIPS, query, tags=["t"]) == {}


@pytest.mark.parametrize("hyphen", "\u2010\u2011\u2012\u2013\u2212")
def test_a_number_is_the_same_with_any_hyphen(hyphen):
    assert figures_in(f"Invoice INV{hyphen}1042") == figures_in("Invoice INV-1042")
