from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.money import MAX_MINOR_UNITS, format_money, to_decimal, to_minor
from tenants.errors import MunshiError

currencies = st.sampled_from(["INR", "JPY", "KWD"])


@pytest.mark.parametrize(
    ("amount", "currency", "minor"),
    [("86.4192", "USD", 8642), ("0.005", "INR", 1), ("-0.005", "INR", -1), ("12.5", "JPY", 13), ("1.234", "KWD", 1234)],
)
def test_an_amount_is_rounded_to_its_currency_with_halves_away_from_zero(amount, currency, minor):
    assert to_minor(Decimal(amount), currency) == minor


@pytest.mark.parametrize("amount", ["NaN", "Infinity", "1e13", "-1e13", "1e999"])
def test_what_cannot_be_stored_is_refused(amount):
    with pytest.raises(MunshiError, match="too large"):
        to_minor(Decimal(amount), "INR")


def test_money_is_shown_in_the_locale_of_the_firm():
    assert format_money(123456700, "INR", "en_IN") == "₹12,34,567.00"
    assert format_money(123456700, "USD", "en_US") == "$1,234,567.00"


@given(st.integers(1 - MAX_MINOR_UNITS, MAX_MINOR_UNITS - 1), currencies)
def test_minor_units_survive_a_round_trip(minor, currency):
    assert to_minor(to_decimal(minor, currency), currency) == minor


@given(st.decimals(-(10**9), 10**9, places=6), currencies)
def test_rounding_is_symmetric_and_moves_by_half_a_unit_at_most(amount, currency):
    minor = to_minor(amount, currency)
    assert to_minor(-amount, currency) == -minor
    assert abs(to_decimal(minor, currency) - amount) <= to_decimal(1, currency) / 2
