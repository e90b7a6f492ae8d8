from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from statistics import median

from decisions.collect.advice.figures import from_figures, stake
from decisions.collect.advice.inputs import Account, Baseline, Firm
from decisions.collect.advice.promise_record import judged, tally
from ledger.positions import Billed
from ledger.promises import Verdict

# By figures alone, these shares of the customers who are overdue have at least that priority.
HIGH_SHARE = 0.25
MEDIUM_SHARE = 0.65


def measure_baseline(
    firm: Firm, history: Sequence[Billed], promises: Iterable[Sequence[Verdict]], accounts: Collection[Account]
) -> Baseline:
    everyone = tally([verdict for verdicts in promises for verdict in judged(verdicts)], firm.as_of)
    baseline = Baseline(
        days_late=Counter(invoice.days_late for invoice in history if invoice.paid_on),
        promises_judged=everyone.judged,
        promises_kept=everyone.kept,
        promises_missed=everyone.missed,
        days_slipped=everyone.days_slipped,
        currency_weights=_currency_weights(history),
    )
    firm = replace(firm, baseline=baseline)
    stakes = sorted(filter(None, (stake(from_figures(each, firm), each, firm) for each in accounts)), reverse=True)
    high, medium = (stakes[int(len(stakes) * share)] if stakes else 0 for share in (HIGH_SHARE, MEDIUM_SHARE))
    return baseline.model_copy(update={"high_stake": high, "medium_stake": medium})


def _currency_weights(history: Sequence[Billed]) -> dict[str, float]:
    """Munshi knows no exchange rates, so it takes a typical invoice to matter equally in every currency."""
    amounts = defaultdict(list)
    for invoice in history:
        if invoice.amount:
            amounts[invoice.currency].append(invoice.amount)
    typical = {currency: median(each) for currency, each in amounts.items()}
    return {currency: max(typical.values()) / size for currency, size in typical.items()}
