"""Dates and money in the locale of the firm that has been entered."""

from datetime import date, datetime
from decimal import Decimal

from babel.numbers import format_decimal
from django import template

from ledger.money import format_money
from ledger.phones import readable_phone
from ledger.wording import UNCERTAIN_MEANS, before_the_records, counted, format_day
from tenants.context import current_tenant

register = template.Library()
register.filter(counted)
register.filter("phone", readable_phone)


@register.filter
def money(amount: int, currency: str) -> str:
    return format_money(amount, currency, current_tenant().locale)


@register.filter
def number(value: float | Decimal) -> str:
    return format_decimal(value, locale=current_tenant().locale)


@register.filter(expects_localtime=True)
def day(value: date | datetime) -> str:
    return format_day(value.date() if isinstance(value, datetime) else value, current_tenant().locale)


@register.simple_tag
def records_notice(first_day: date) -> str:
    return before_the_records(first_day, current_tenant().locale)


@register.simple_tag
def uncertain_means() -> str:
    return UNCERTAIN_MEANS


@register.filter
def near_day(value: date, reference: date) -> str:
    """Without its year, when it is too close to `reference` for that to be in doubt."""
    return format_day(value, current_tenant().locale, year=abs(value - reference).days > 150)


@register.filter
def days_ago(value: date) -> int:
    return (current_tenant().today() - value).days
