import re
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.fields import get_attribute

from api.v1.filters import MomentField
from ledger.money import to_decimal
from ledger.sources.sync.values import AMOUNT, QUANTITY
from tenants.context import current_tenant
from tenants.validators import validate_currency


def money(minor: int, currency: str) -> str:
    return f"{to_decimal(minor, currency):f}"


@extend_schema_field({"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]+)?$", "examples": ["8000.00"]})
class Money(serializers.Field[Any, Any, Any, Any]):
    """Minor units as a decimal string. `currency` is the way to theirs; where there is none, it is the firm's."""

    def __init__(self, *, currency: str = "currency", **options: Any) -> None:
        super().__init__(read_only=True, **options)
        self.currency = currency.split(".") if currency else []

    def get_attribute(self, instance: Any) -> tuple[int, str] | None:
        minor = super().get_attribute(instance)
        currency = get_attribute(instance, self.currency) if self.currency else current_tenant().currency
        return None if minor is None else (minor, currency)

    def to_representation(self, value: tuple[int, str]) -> str:
        return money(*value)


@extend_schema_field({"type": "string", "pattern": AMOUNT, "examples": ["8000.00"]})
class Amount(serializers.Field[Decimal, Any, str, Any]):
    """Only a string, since a JSON number may have lost digits on its way here."""

    spelling, example = AMOUNT, "8000.00"

    def to_internal_value(self, data: Any) -> Decimal:
        if not isinstance(data, str) or not re.fullmatch(self.spelling, data):
            raise serializers.ValidationError(f'Give a decimal string with no sign, such as "{self.example}".')
        return Decimal(data)

    def to_representation(self, value: Decimal) -> str:
        return f"{value:f}"


@extend_schema_field({"type": "string", "pattern": QUANTITY, "examples": ["12.5"]})
class Quantity(Amount):
    spelling, example = QUANTITY, "12.5"


class Day(serializers.DateField):
    def to_internal_value(self, value: Any) -> date:
        day = super().to_internal_value(value)
        if not 1900 <= day.year <= 2200:
            raise serializers.ValidationError("Check the year.")
        return day


class Moment(serializers.DateTimeField):
    """Read just as a list's `updated_since` is."""

    def to_internal_value(self, value: Any) -> datetime:
        try:
            moment: datetime = MomentField().clean(value)
        except ValidationError as error:
            raise serializers.ValidationError(error.messages) from None
        return moment


class Currency(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_length=3, max_length=3, validators=[validate_currency], **options)


class Ref(serializers.PrimaryKeyRelatedField[Any]):
    """A record's id. Another firm's is refused just as a missing one is."""

    def __init__(self, **options: Any) -> None:
        super().__init__(pk_field=serializers.IntegerField(min_value=1, max_value=2**63 - 1), **options)


class Input(serializers.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        # A misspelt `amount` must not pass for a promise of everything.
        if isinstance(data, Mapping) and (unknown := data.keys() - self.fields.keys()):
            raise serializers.ValidationError({name: ["There is no such field."] for name in sorted(unknown)})
        return super().to_internal_value(data)


def today() -> date:
    return current_tenant().today()
