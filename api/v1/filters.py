from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import Q, QuerySet
from django_filters.fields import IsoDateTimeField
from drf_spectacular.utils import extend_schema_field

from api.v1 import news
from decisions.cases.desks import desk_choices
from decisions.models import Decision
from ledger.models import Invoice
from ledger.names import name_key
from ledger.queries.reviews import holding
from tenants.forms import DayField


class MomentField(IsoDateTimeField):
    default_error_messages = {
        "invalid": "Give a time such as 2026-04-01T09:30:00Z. In an address, a + must be escaped."
    }

    def to_python(self, value: Any) -> datetime | None:
        moment: datetime | None = super().to_python(value)
        if moment and not 1900 <= moment.year <= 2200:
            raise forms.ValidationError("Check the year.")
        return moment and moment.astimezone(UTC)


class Moment(filters.IsoDateTimeFilter):
    field_class = MomentField


@extend_schema_field(datetime)
class Since(Moment):
    """For records that keep no time of their own."""

    def __init__(self, changed: Callable[[datetime], Q]) -> None:
        super().__init__()
        self.changed = changed

    def filter(self, qs: QuerySet[Any], value: datetime | None) -> QuerySet[Any]:
        return qs.filter(self.changed(value)) if value else qs


class Day(filters.DateFilter):
    field_class = DayField


@extend_schema_field({"type": "integer", "minimum": 1})
class Id(filters.Filter):
    field_class = forms.IntegerField

    def __init__(self, field_name: str | None = None, **options: Any) -> None:
        super().__init__(field_name, min_value=1, max_value=2**63 - 1, **options)


@extend_schema_field(bool)
class Whether(filters.ChoiceFilter):
    """Unlike BooleanFilter, it refuses a misspelling and does not answer with every row."""

    def __init__(self, condition: Q) -> None:
        super().__init__(choices=[("true", "true"), ("false", "false")])
        self.condition = condition

    def filter(self, qs: QuerySet[Any], value: str) -> QuerySet[Any]:
        return qs.filter(self.condition if value == "true" else ~self.condition) if value else qs


class SourcedFilter(filters.FilterSet):
    updated_since = Moment("updated_at", "gte")
    source = filters.CharFilter(lookup_expr="iexact")
    external_id = filters.CharFilter()


class PartyFilter(SourcedFilter):
    name = filters.CharFilter(method="named", help_text="Any part of it, in any letter case.")
    merged = Whether(Q(merged_into__isnull=False))

    def named(self, parties: QuerySet[Any], _: str, name: str) -> QuerySet[Any]:
        return parties.filter(name_key__contains=name_key(name))


class DatedFilter(SourcedFilter):
    party = Id()
    date_from = Day("date", "gte")
    date_to = Day("date", "lte")


class VoidableFilter(DatedFilter):
    void = Whether(Q(reversed_on__isnull=False))


class InvoiceFilter(VoidableFilter):
    date_from = Day("issue_date", "gte")
    date_to = Day("issue_date", "lte")
    due_by = Day("due_date", "lte")
    number = filters.CharFilter()
    currency = filters.CharFilter()
    kind = filters.ChoiceFilter(choices=Invoice.Kind.choices)
    open = Whether(Q(open_amount__gt=0))


class CreditFilter(VoidableFilter):
    currency = filters.CharFilter()
    unapplied = Whether(Q(unapplied__gt=0))


class OrderFilter(DatedFilter):
    number = filters.CharFilter()


class DeliveryFilter(VoidableFilter):
    party = Id("order__party")
    order = Id()


class ReviewFilter(filters.FilterSet):
    updated_since = Since(news.of_reviews)
    party = Id(method="that_hold", help_text="Those that hold this party, as `party` or among `others`.")

    def that_hold(self, reviews: QuerySet[Any], _: str, party: int) -> QuerySet[Any]:
        return reviews.filter(holding(party))


class ProfileFilter(filters.FilterSet):
    updated_since = Since(news.of_profiles)
    party = Id()


class DecisionFilter(filters.FilterSet):
    updated_since = Since(news.of_decisions)
    desk = filters.ChoiceFilter("case__desk", choices=desk_choices())
    party = Id("case__party")
    case = Id()
    current = Whether(Q(superseded_by__isnull=True, case__closed_on=None))

    class Meta:
        model = Decision
        fields: list[str] = []


class PurchaseRequestFilter(filters.FilterSet):
    updated_since = Since(news.of_purchase_requests)
    open = Whether(Q(order=None, dropped=False))
