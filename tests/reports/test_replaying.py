import pytest

from decisions.models import Case
from decisions.reports.replaying import replay_firm
from tenants.context import tenant_context
from tests.reports.firms import give_a_past


def test_promises_that_name_the_very_day_are_credited_to_the_record(acme):
    with tenant_context(acme):
        give_a_past(buyers=5, promises=True)
    result = replay_firm(acme)
    errors = result.promised.errors
    assert errors["figures"] > 5
    assert errors["record"] == errors["precedents"] < 1
    assert result.promised.memory.finding == "helped"
    assert result.promised.sources["precedents"].finding == "unmoved"
    assert result.overall.count == result.report.overall.forecasts
    assert result.overall.errors["figures"] == pytest.approx(result.report.overall.munshi.error)
    with tenant_context(acme):
        assert not Case.objects.exists()


def test_with_no_promise_or_remark_only_the_figures_are_replayed(acme):
    with tenant_context(acme):
        give_a_past()
    steps = []
    result = replay_firm(acme, on_progress=lambda *step: steps.append(step))
    assert result.report.overall
    assert (result.has_memory, result.overall, result.promised) == (False, None, None)
    assert steps == sorted(steps)
    assert steps[-1] == (8, 8)


def test_too_little_history_compares_nothing(acme):
    with tenant_context(acme):
        give_a_past(buyers=1, invoices=2, promises=True)
    result = replay_firm(acme)
    assert result.report.note.startswith("Too little history")
    assert result.overall is None
