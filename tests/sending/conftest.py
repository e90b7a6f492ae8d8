import pytest

from decisions.collect.planning import build_plan
from tenants.context import tenant_context
from tests.sending.desk import Desk
from tests.support.cast import TODAY, bill, pay


@pytest.fixture
def desk(acme, kaveri, bob):
    """Kaveri was billed 8,000 and has paid 3,000, and Bob has today's plan open."""
    with tenant_context(acme):
        bill(kaveri, 8000, due=-10, number="S/88")
        pay(kaveri, 3000, on=-5)
        build_plan(TODAY)
    return Desk(acme, kaveri, bob)
