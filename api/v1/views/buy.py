from decimal import Decimal
from typing import Any

from django.db.models import OuterRef, Subquery
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1 import filters
from api.v1.idempotency import idempotent
from api.v1.serializers.acts import NewPurchaseRequestSerializer, NewQuoteSerializer
from api.v1.serializers.advice import PurchaseRequestSerializer
from api.v1.views.base import Records, checked
from api.v1.views.jobs import JobSerializer, accepted
from decisions.buy.actions import raise_request, set_quote
from decisions.buy.handlers import evaluate
from decisions.buy.models import PurchaseRequest
from decisions.models import Decision
from ledger.money import to_minor
from tenants.context import current_tenant

_LATEST = Decision.objects.filter(case=OuterRef("case")).order_by("-pk").values("pk")[:1]


class PurchaseRequests(Records):
    """What the firm needs, with the quotes for it and the decision that ranks them."""

    queryset = PurchaseRequest.objects.annotate(latest_decision=Subquery(_LATEST)).prefetch_related("candidates")
    serializer_class, filterset_class = PurchaseRequestSerializer, filters.PurchaseRequestFilter

    @extend_schema(request=NewPurchaseRequestSerializer, responses={202: JobSerializer})
    @idempotent
    def create(self, request: Request) -> Response:
        """Raise a request. Those who have supplied such items are weighed, with any who have quoted."""
        sent = checked(NewPurchaseRequestSerializer, request.data)
        quotes, currency = sent.pop("quotes", []), sent.pop("currency", current_tenant().currency)
        wanted = raise_request(budget=_minor(sent.pop("budget", None), currency), currency=currency, **sent)
        for quote in quotes:
            _quote(wanted, quote)
        evaluate.queue(wanted.pk)  # Raised a second time today, it has queued nothing.
        return accepted(request, evaluate, wanted.pk)

    @extend_schema(request=NewQuoteSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"], filter_backends=[])
    @idempotent
    def quotes(self, request: Request, pk: int) -> Response:
        """Add a vendor, or replace their quote."""
        _quote(self.get_object(), checked(NewQuoteSerializer, request.data))
        return accepted(request, evaluate, pk)


def _quote(wanted: PurchaseRequest, sent: dict[str, Any]) -> None:
    amounts: dict[str, Any] = {
        name: _minor(sent[name], wanted.currency) for name in ("price", "freight") if name in sent
    }
    set_quote(request=wanted, **sent | amounts)


def _minor(amount: Decimal | None, currency: str) -> int | None:
    return None if amount is None else to_minor(amount, currency)
