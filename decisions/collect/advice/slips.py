"""Turning "it came this many days after the date given" into an outlook."""

from collections.abc import Iterable
from datetime import date
from functools import lru_cache

import numpy as np

from decisions.collect.advice.inputs import Account
from decisions.forecasting.outlook import HORIZON, Chances, Outlook
from ledger.promises import Verdict

LONGEST_SLIP_DAYS = 90  # One promise left hanging for a year should not push every later date out as far.
SCATTER = 0.25  # A wait of 20 days suggests 15 to 25, and a wait of none suggests the day itself.


def after(days_to_date: int, slips: Iterable[tuple[int, float]]) -> Outlook | None:
    """Each slip has a weight. None when every one of them would have come by now."""
    chances = np.zeros(HORIZON)
    for slip, weight in slips:
        chances += weight * _bell(days_to_date, slip)
    total = chances.sum()
    return Outlook(chances / total) if total > 1e-3 else None


@lru_cache(maxsize=2048)  # A firm's promises have few distinct slips, and each is asked for many times.
def _bell(days_to_date: int, slip: int) -> Chances:
    spread = 0.4 + SCATTER * abs(slip)
    # Money promised for today may yet come, and tomorrow is the first day that an outlook has.
    centre = 1 if days_to_date == 0 and slip <= 0 else days_to_date + slip
    return np.exp(-0.5 * ((np.arange(1, HORIZON + 1) - centre) / spread) ** 2) / spread


def slip_of(verdict: Verdict, as_of: date) -> int:
    return min(verdict.days_slipped(as_of), LONGEST_SLIP_DAYS)


def covered_by(promise: Verdict, account: Account) -> list[bool]:
    """For each item, whether the promise is for most of it. Money is taken to go to the earliest due."""
    unpaid, covered = promise.terms.amount - promise.paid_in_time, []
    for item in account.items:
        applies = item.currency == promise.terms.currency and item.issue_date <= promise.terms.made_on
        share = min(unpaid, item.open_amount) if applies else 0
        unpaid -= share
        covered.append(2 * share >= item.open_amount)
    return covered
