from datetime import timedelta

import pytest

from decisions.models import Choice
from ledger.models import Contact, Dispute, Interaction, Notice
from tenants.context import tenant_context
from tests.collect.desk import row_of
from tests.support.cast import TODAY, bill, day

CONVERSATION = {"kind": "no_answer", "channel": "call", "day": TODAY}


@pytest.fixture
def owing(in_acme, kaveri):
    bill(kaveri, 1000, due=-20)
    row_of(kaveri)
    return kaveri


@pytest.mark.parametrize(
    ("address", "values", "model"),
    [
        ("customers/{}/contacts/add", {"phone": "98765 43210"}, Contact),
        ("customers/{}/conversations/add", CONVERSATION, Interaction),
        ("collect/{}/never-chase", {"reason": "Family"}, Choice),
        ("collect/{}/hold", {"kind": "opt_out"}, Notice),
        ("collect/{}/dispute", {"note": "Rusted", "hold_until": day(9), "currency": "INR"}, Dispute),
    ],
)
def test_a_form_sent_twice_is_saved_once(acme, owing, bob, address, values, model):
    owner = acme.memberships.get(user__email="bob@example.com").user_id
    for _ in range(2):
        assert bob.post(f"/t/acme/{address.format(owing.pk)}/", values | {"owner": owner}).status_code == 302
    with tenant_context(acme):
        assert model.objects.count() == 1


def test_a_second_try_later_in_the_day_is_a_second_conversation(owing, bob, clock):
    for _ in range(2):
        bob.post(f"/t/acme/customers/{owing.pk}/conversations/add/", CONVERSATION)
        clock.shift(timedelta(minutes=10))
    assert owing.interactions.count() == 2
