from functools import cache
from zoneinfo import available_timezones

from babel import localedata
from babel.numbers import is_currency
from django.core.exceptions import ValidationError

time_zones = cache(available_timezones)


def validate_currency(code: str) -> None:
    if not is_currency(code):
        raise ValidationError(f"{code} is not a currency code such as INR or USD.")


def validate_locale(name: str) -> None:
    if name not in localedata.locale_identifiers():
        raise ValidationError(f"{name} is not a locale such as en_IN or en_US.")


def validate_timezone(name: str) -> None:
    if name not in time_zones():
        raise ValidationError(f"{name} is not a time zone such as Asia/Kolkata or America/New_York.")
