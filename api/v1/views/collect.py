from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework.exceptions import Throttled, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1 import filters, news
from api.v1.idempotency import idempotent
from api.v1.paging import ByRank
from api.v1.serializers.acts import (
    MeaningSerializer,
    NewPromiseSerializer,
    NewReplySerializer,
    PlanAsked,
    PointSerializer,
)
from api.v1.serializers.advice import CashForecastSerializer, PlanRowSerializer, PlanSerializer
from api.v1.serializers.ledger import InteractionSerializer, PromiseSerializer
from api.v1.views.base import POLL_SECONDS, FirmViewSet, Records, checked, queried
from api.v1.views.jobs import JobSerializer, accepted
from decisions.collect import handlers
from decisions.collect.models import Plan, PlanRow
from decisions.collect.planning import find_or_start_plan
from decisions.collect.queries import SECTIONS, in_order, last_change, todays_plan
from decisions.collect.replies.actions import Meaning, confirm_reply
from decisions.collect.replies.fitting import AccountOnDay
from decisions.collect.views.plan import MOST_REPLAYS_WAITING
from decisions.language.replies.reading import Kind, Point, PointKind, Reading, kind_of
from decisions.reports.handlers import forecast_cash
from decisions.reports.models import CashForecast
from ledger.actions.conversations import record_promise
from ledger.actions.promises import Due, Earlier, record_arrangement
from ledger.models import Channel, Promise
from ledger.money import to_minor
from tenants.context import current_tenant
from tenants.jobs.outbox import WHOLE_FIRM
from tenants.models import Priority

_PAGING = [OpenApiParameter(each["name"], each["schema"]) for each in ByRank().get_schema_operation_parameters(None)]
_LOGGED = inline_serializer(
    "LoggedReply",
    {
        "interaction": InteractionSerializer(),
        "suggested_meaning": MeaningSerializer(help_text="The chief point."),
        "suggested_points": PointSerializer(many=True, help_text="Read by the rules."),
    },
)


class Advice(FirmViewSet):
    filter_backends: Any = []
    pagination_class = None

    @extend_schema(parameters=[PlanAsked, *_PAGING], responses={200: PlanSerializer, 202: JobSerializer})
    def plan(self, request: Request) -> Response:
        """Everyone who owes, the day's list first, with a forecast for each invoice. 202 while it is being built."""
        asked = queried(PlanAsked, request, paged=True)
        headers = news.headers(asked.get("updated_since"))
        plan = find_or_start_plan(asked["as_of"])
        if not plan.replay and handlers.update.is_pending(WHOLE_FIRM):
            return accepted(request, handlers.update)
        if plan.built_at is None or (plan.replay and plan.last_change != last_change()):
            return _build(request, plan)
        rows = plan.rows.select_related("party", "decision")
        if since := asked.get("updated_since"):
            rows = rows.filter(news.of_plan_rows(since))
        else:
            rows = rows.exclude(standing=PlanRow.Standing.SETTLED)
        rows = rows.filter(SECTIONS[asked["section"]]) if asked.get("section") else rows
        rows = rows.filter(party=asked["party"]) if asked.get("party") else rows
        pages = ByRank()
        results = PlanRowSerializer(pages.paginate_queryset(in_order(rows), request), many=True).data
        about = {"as_of": plan.as_of, "replay": plan.replay}
        updating = not plan.replay and handlers.update.is_pending()
        page = about | {"updating": updating, "results": results, "next": pages.next}
        return Response(page, headers=headers)

    @extend_schema(responses={200: CashForecastSerializer, 202: JobSerializer})
    def cash_forecast(self, request: Request) -> Response:
        """The receipts expected in each of the next 13 weeks. 202 while today's is being made."""
        today = current_tenant().today()
        if forecast := CashForecast.objects.filter(as_of=today).first():
            return Response(CashForecastSerializer(forecast).data)
        if not todays_plan():
            handlers.build.queue(find_or_start_plan(today).pk)
        forecast_cash.queue(priority=Priority.ROUTINE)
        return accepted(request, forecast_cash)


def _build(request: Request, plan: Plan) -> Response:
    waiting = Plan.objects.filter(replay=True, built_at=None).exclude(pk=plan.pk)
    if plan.replay and waiting.count() >= MOST_REPLAYS_WAITING and handlers.build.is_pending():
        raise Throttled(POLL_SECONDS, "Several plans for other days are already being built.")
    if not handlers.build.is_pending(plan.pk):
        handlers.build.queue(plan.pk)
    return accepted(request, handlers.build, plan.pk)


class Promises(Records):
    """Each with whether it has been kept."""

    queryset = Promise.objects.all()
    serializer_class, filterset_class = PromiseSerializer, filters.VoidableFilter

    @extend_schema(request=NewPromiseSerializer, responses={201: PromiseSerializer})
    @idempotent
    def create(self, request: Request) -> Response:
        """Log a promise to pay. The customer is not chased until its date."""
        sent = checked(NewPromiseSerializer, request.data)
        party, day = sent["party"], sent["date"]
        currency = sent.get("currency") or AccountOnDay(party, day).currency
        first, *later = (
            Due(each["due_date"], each.get("amount") and to_minor(each["amount"], currency))
            for each in (sent, *sent.get("then", []))
        )
        said = {"party": party, "day": day, "currency": currency, "note": sent["note"], "reason": sent["reason"]}
        said["earlier"] = Earlier(sent["earlier"]) if "earlier" in sent else None
        if later:
            return self.created(record_arrangement(dues=[first, *later], **said)[0][0].pk)
        return self.created(record_promise(due_date=first.day, amount=first.amount, **said).pk)


class Replies(FirmViewSet):
    @extend_schema(request=NewReplySerializer, responses={201: _LOGGED})
    @idempotent
    def create(self, request: Request) -> Response:
        """Log what a customer said. It becomes a promise, a dispute or a hold only if `points` or `meaning` says so."""
        sent = checked(NewReplySerializer, request.data)
        party, day, text, invoice = sent["party"], sent["date"], sent["text"], sent.get("invoice")
        if invoice and invoice.party_id != party.pk:
            raise ValidationError({"invoice": "That invoice is another party's."})
        account = AccountOnDay(party, day, text, sent["channel"])
        suggested = account.read()
        meaning = Meaning(_points(sent, account), sent.get("meaning", {}).get("reason"), invoice=invoice)
        reply = confirm_reply(party=party, day=day, channel=Channel(sent["channel"]), text=text, meaning=meaning)
        logged = {
            "interaction": InteractionSerializer(reply).data,
            "suggested_meaning": MeaningSerializer(_summary(suggested)).data,
            "suggested_points": PointSerializer(suggested.points, many=True).data,
        }
        return Response(logged, status=201)


def _points(sent: dict[str, Any], account: AccountOnDay) -> list[Point]:
    given = sent.get("points")
    if given is None:
        one = {name: value for name, value in sent.get("meaning", {}).items() if name != "reason"}
        if one.get("kind") not in (PointKind.PROMISE, PointKind.PAID):
            one.pop("date", None)
        given = [one] if one.get("kind") in list(PointKind) else []
    points = [
        Point(**each | {"kind": PointKind(each["kind"]), "invoices": tuple(each.get("invoices", ()))}) for each in given
    ]
    if any(point.is_part and point.amount is None for point in points):
        raise ValidationError({"points": "A point that is about part of the money needs its amount."})
    if unknown := {number for point in points for number in point.invoices} - {
        item.number for item in account.all_items
    }:
        raise ValidationError({"points": f"{min(unknown)} is not one of their open invoices."})
    return points


def _summary(reading: Reading) -> dict[str, Any]:
    """Return the chief point, as a meaning that is safe to send back: a wrong number is no opt-out."""
    points = [point for point in reading.points if point.kind is not PointKind.WRONG_NUMBER and not point.is_part]
    kind = kind_of(points, otherwise=Kind.DELAY if reading.kind is Kind.DELAY else Kind.OTHER)
    chief = next((point for point in points if point.kind.value == kind.value), None)
    return {"kind": kind, "date": chief and chief.date, "amount": chief and chief.amount, "reason": reading.reason}
