import pytest

from decisions.keep.actions import raise_signal
from tenants.context import tenant_context
from tests.api.calls import KAVERI, invoice, problems
from tests.keep.customers import quiet
from tests.support.cast import TODAY, day, work


@pytest.fixture
def row(api):
    api.sync(parties=[KAVERI], invoices=[invoice()], books_date=TODAY)
    work()
    return api.listed("plan/")[0]


def hold(api):
    work()
    return api.listed("plan/")[0]["hold"]


def test_a_reply_holds_the_chasing_only_once_its_meaning_is_given(api, row):
    said = {"party": row["party"], "text": "Will pay 5000 on Friday", "channel": "whatsapp"}
    meaning = api.act("replies/", **said)["suggested_meaning"]
    assert (meaning["kind"], meaning["date"], api.listed("promises/")) == ("promise", str(day(2)), [])
    api.act("replies/", meaning=meaning, **said)
    assert ([each["amount"] for each in api.listed("promises/")], hold(api)) == (["5000.00"], "promise")


def test_an_action_that_refuses_leaves_nothing_behind(api, row):
    meaning = {"kind": "promise", "date": day(2), "amount": "9000"}
    refusal = api.act("replies/", 400, party=row["party"], text="Soon", channel="call", meaning=meaning)
    assert "owed only" in refusal["error"]["message"]
    assert api.listed("interactions/") == []


def test_a_reminder_and_then_a_payment_settle_a_collect_case(api, row):
    decision = f"decisions/{row['decision']}/"
    assert [each["kind"] for each in api.act(f"{decision}choice/", kind="done")["choices"]] == ["done"]
    api.act(f"{decision}outcome/", kind="paid", amount="8000")
    work()
    assert (api.read(decision)["outcome"]["followed"], api.listed("plan/")) == (True, [])
    assert api.listed("receipts/")[0]["provisional"]


def test_a_choice_must_suit_the_desk_and_the_advice_in_force(api, row):
    choice = f"decisions/{row['decision']}/choice/"
    assert problems(api.post(choice, {"kind": "approved"})) == {(None, "kind")}
    assert problems(api.post(choice, {"kind": "call_back"})) == {(None, "until")}
    api.act(choice, kind="call_back", until=day(3))
    assert hold(api) == "call_back"
    api.act(choice, 409, kind="done")


def test_a_purchase_from_request_to_outcome(api):
    api.sync(parties=[KAVERI, {"external_id": "p2", "name": "Deccan Forge"}])
    dear, cheap = (each["id"] for each in api.listed("parties/"))
    need = {"item": "Pig iron", "quantity": "10", "need_by": day(20), "budget": "1000", "note": "For the foundry"}
    job = api.act("purchase-requests/", 202, quotes=[{"party": dear, "price": "990.50"}], **need)
    wanted = api.read(job["result"])
    assert (job["state"], wanted["decision"], wanted["note"]) == ("queued", None, "For the foundry")
    api.act(f"purchase-requests/{wanted['id']}/quotes/", 202, party=cheap, price="700")
    work()
    assert api.read(job["url"])["state"] == "done"
    decision = f"decisions/{api.read(job['result'])['decision']}/"
    assert {each["price"] for each in api.read(decision)["situation"]["vendors"]} == {"990.50", "700.00"}

    api.act(f"{decision}outcome/", 409, kind="complete")
    api.act(f"{decision}choice/", 400, kind="approved", party=dear)
    assert api.act(f"{decision}choice/", kind="approved")["party"] == cheap
    api.act(f"{decision}outcome/", kind="complete", rejected="1")
    work()
    assert api.read(decision)["outcome"]["followed"]
    assert [each["amount"] for each in api.listed("purchase-orders/")] == ["700.00"]


def test_a_play_is_chosen_and_the_customer_comes_back(acme, api):
    with tenant_context(acme):
        party = quiet("Quiet Traders")
        raise_signal(party=party)
    work()
    [advice] = api.listed("decisions/", desk="keep", party=party.pk, current="true")
    decision = f"decisions/{advice['id']}/"
    api.act(f"{decision}choice/", 400, kind="changed", play="no-such-play")
    for choice in ({"kind": "changed"}, {"kind": "accepted", "play": "another"}):
        assert problems(api.post(f"{decision}choice/", choice)) == {(None, "play")}
    api.act(f"{decision}choice/", kind="dismissed", note="They have closed for the summer")
    choices = api.act(f"{decision}choice/", kind="accepted")["choices"]
    assert {each["kind"]: each["void"] for each in choices} == {"dismissed": True, "accepted": False}
    assert api.act(f"{decision}outcome/", kind="came_back")["outcome"]["date"] == str(TODAY)


def test_suggested_points_can_be_sent_back_and_a_plan_can_be_logged_whole(api, row):
    said = {"party": row["party"], "text": "Half on Friday, rest on 30 June", "channel": "email"}
    points = api.act("replies/", **said)["suggested_points"]
    api.act("replies/", **said, points=points)
    first, second = api.listed("promises/")
    assert (first["amount"], first["arrangement"]) == (second["amount"], second["arrangement"])
    api.act("promises/", party=row["party"], due_date="2026-07-01", amount="100", then=[{"due_date": "2026-07-20"}])
    assert [each["status"] for each in api.listed("promises/")] == ["moved", "moved", "open", "open"]
