"""The kinds of value in a batch, and how each must be spelled."""

import re
from datetime import date, time
from decimal import Decimal
from typing import Annotated, Any

from babel.numbers import list_currencies
from django.db.models import TextChoices
from pydantic import AfterValidator, Field, GetPydanticSchema, PlainValidator, StringConstraints, WithJsonSchema
from pydantic_core import core_schema

from tenants.errors import MunshiError
from tenants.saving import require_storable

AMOUNT = r"^[0-9]{1,15}(\.[0-9]{1,12})?$"
QUANTITY = r"^[0-9]{1,12}(\.[0-9]{1,3})?$"
_DAY = r"^(19|2[01])[0-9]{2}-[0-9]{2}-[0-9]{2}$"
_TIME = r"^[0-9]{2}:[0-9]{2}(:[0-9]{2})?$"
_CURRENCIES = frozenset(list_currencies())


def _spelled(pattern: str, parse: Any, advice: str) -> PlainValidator:
    matches = re.compile(pattern).fullmatch

    def validate(value: object) -> Any:
        try:
            if isinstance(value, str) and matches(value):
                return parse(value)
        except ValueError:
            pass
        raise ValueError(advice)

    return PlainValidator(validate)


def _storable(text: str) -> str:
    if text.isprintable():
        return text
    try:
        require_storable(text)
    except MunshiError as error:
        raise ValueError(str(error)) from None
    return text


def _currency(code: str) -> str:
    if code not in _CURRENCIES:
        raise ValueError("Give a currency code such as INR or USD.")
    return code


def one_of(choices: type[TextChoices]) -> GetPydanticSchema:
    return GetPydanticSchema(lambda *_: core_schema.literal_schema(list(choices.values)))


def _text(longest: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=1, max_length=longest)


Amount = Annotated[
    Decimal,
    _spelled(AMOUNT, Decimal, 'Give a decimal string with no sign or separators, such as "8000.00".'),
    WithJsonSchema({"type": "string", "pattern": AMOUNT, "examples": ["8000.00"]}),
]
Quantity = Annotated[
    Decimal,
    _spelled(QUANTITY, Decimal, 'Give a decimal string with up to three places, such as "12.5".'),
    WithJsonSchema({"type": "string", "pattern": QUANTITY, "examples": ["12.5"]}),
]
Day = Annotated[
    date,
    _spelled(_DAY, date.fromisoformat, 'Give a date from 1900 to 2199, such as "2026-04-01".'),
    WithJsonSchema({"type": "string", "format": "date"}),
]
Time = Annotated[
    time,
    _spelled(_TIME, time.fromisoformat, 'Give a time such as "14:30".'),
    WithJsonSchema({"type": "string", "pattern": _TIME, "examples": ["14:30"]}),
]
Currency = Annotated[
    str, AfterValidator(_currency), WithJsonSchema({"type": "string", "pattern": "^[A-Z]{3}$", "examples": ["INR"]})
]
Count = Annotated[int, Field(strict=True, ge=0, lt=2**63)]
Flag = Annotated[bool, Field(strict=True)]
Text20 = Annotated[str, _text(20), AfterValidator(_storable)]
Text100 = Annotated[str, _text(100), AfterValidator(_storable)]
Text200 = Annotated[str, _text(200), AfterValidator(_storable)]
Text500 = Annotated[str, _text(500), AfterValidator(_storable)]
Note = Annotated[str, _text(4000), AfterValidator(_storable)]
