from decisions.collect import planning
from tenants.context import tenant_context
from tests.support.cast import bill, day, work

ON_THE_PLAN = {"HX-Request": "true", "HX-Current-URL": "http://localhost/t/acme/collect/"}


def test_a_row_worked_while_a_worker_has_the_plan_follows_until_it_is_current(acme, kaveri, bob, monkeypatch):
    with tenant_context(acme):
        bill(kaveri, 8000, due=-20)
    work()
    address = f"/t/acme/collect/{kaveri.pk}/"
    with monkeypatch.context() as busy:
        busy.setattr(planning, "lock", lambda name, wait=True: wait)
        behind = bob.post(f"{address}call-back/", {"day": day(3)}, headers=ON_THE_PLAN).text
    assert f'hx-get="{address}row/"' in behind
    assert "Call back on 20 Jun" not in behind
    current = bob.get(f"{address}row/", headers=ON_THE_PLAN).text
    assert "Call back on 20 Jun" in current
    assert f"{address}row/" not in current
