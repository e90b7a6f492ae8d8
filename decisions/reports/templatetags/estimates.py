"""Figures that are estimates, written no more exactly than they deserve."""

from collections.abc import Sequence
from functools import lru_cache

from babel import Locale
from babel.numbers import format_currency
from django import template

from decisions.forecasting.backtest import Step
from ledger.money import to_decimal
from ledger.wording import listed
from tenants.context import current_tenant

register = template.Library()


@register.filter
def size(change: float) -> float:
    return abs(change)


@register.filter
def whole_money(amount: int, currency: str) -> str:
    return _whole_money(amount, currency, current_tenant().locale)


@lru_cache(maxsize=4096)  # As `format_money` is.
def _whole_money(amount: int, currency: str, locale_name: str) -> str:
    locale = Locale.parse(locale_name)
    pattern = locale.currency_formats["standard"].pattern.replace(".00", "")
    return format_currency(to_decimal(amount, currency), currency, pattern, locale, currency_digits=False)


@register.filter
def chance_of(share: int, amount: int) -> str:
    """Never 0% or 100%, since neither is known."""
    percent = round(100 * share / amount)
    return "under 1%" if percent < 1 else "over 99%" if percent > 99 else f"{percent}%"


@register.filter
def step_labels(steps: Sequence[Step]) -> str:
    return listed([step.label for step in steps])
