"""Every refusal has one shape."""

import logging
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.settings import api_settings

from decisions.cases.desks import FieldError, NotNowError
from ledger.sources.sync.problems import BadBatchError, ControlError, LargeBatchError, Problem
from tenants.errors import MunshiError
from tenants.outages import outage_behind

logger = logging.getLogger(__name__)

CODES = {
    400: "invalid",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    406: "not_acceptable",
    409: "conflict",
    411: "length_required",
    413: "too_large",
    415: "unsupported_media_type",
    422: "idempotency_key_reused",
    429: "too_many_requests",
    500: "server_error",
    503: "unavailable",
}


class Conflict(exceptions.APIException):
    status_code = 409


class LengthRequired(exceptions.APIException):
    status_code = 411
    default_detail = "Send the body with a Content-Length, and not in chunks."


class TooLarge(exceptions.APIException):
    status_code = 413


class KeyReused(exceptions.APIException):
    status_code = 422
    default_detail = "That Idempotency-Key has been used for a different request."


class ProblemSerializer(serializers.Serializer[Problem]):
    item = serializers.CharField(allow_null=True, help_text="In a batch, its place, such as `invoices[3]`.")
    external_id = serializers.CharField(allow_null=True)
    field = serializers.CharField(allow_null=True)
    message = serializers.CharField()


class RefusalSerializer(serializers.Serializer[Any]):
    code = serializers.ChoiceField(list(CODES.values()))
    message = serializers.CharField()
    problems = ProblemSerializer(many=True)


class ErrorSerializer(serializers.Serializer[Any]):
    error = RefusalSerializer()


def _body(status: int, message: str, problems: list[Problem]) -> dict[str, Any]:
    return {"error": {"code": CODES[status], "message": message, "problems": [asdict(each) for each in problems]}}


def as_response(error: Exception, context: dict[str, Any]) -> Response:
    status, message, problems = _describe(error)
    response = Response(_body(status, message, problems), status=status)
    if challenge := getattr(error, "auth_header", None):
        response["WWW-Authenticate"] = challenge
    if wait := getattr(error, "wait", None):
        response["Retry-After"] = str(wait)
    return response


def as_json(error: BaseException | None) -> JsonResponse:
    """Answer for a failure outside a view's own handling, such as at the commit."""
    status, message, problems = _describe(error)
    return JsonResponse(_body(status, message, problems), status=status)


def _describe(error: BaseException | None) -> tuple[int, str, list[Problem]]:
    match error:
        case ControlError():
            return 409, "The control figures differ from Munshi's, so none of the batch was saved.", error.problems
        case BadBatchError():
            return 400, str(error), error.problems
        case LargeBatchError():
            return 413, str(error), []
        case NotNowError():
            return 409, str(error), []
        case FieldError():
            return 400, "Some fields are missing or wrong.", [Problem(None, None, error.field, str(error))]
        case MunshiError():
            return 400, str(error), []
        case SuspiciousOperation():
            return 400, "The request is malformed, or has too many parameters.", []
        case Http404():
            return 404, "There is no such record.", []
        case exceptions.ValidationError():
            return 400, "Some fields are missing or wrong.", list(_problems(error.detail, ""))
        case exceptions.APIException():
            return error.status_code, str(error.detail), []
    logger.error("The API failed.", exc_info=error)
    if outage := outage_behind(error):
        return 503, outage, []
    return 500, "This failed through a fault in Munshi, and nothing was saved.", []


def _problems(detail: Any, field: str) -> Iterator[Problem]:
    if isinstance(detail, str):
        yield Problem(None, None, field.removeprefix(".") or None, str(detail))
        return
    for step, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        unnamed = step == api_settings.NON_FIELD_ERRORS_KEY or (isinstance(step, int) and isinstance(inner, str))
        yield from _problems(inner, field + ("" if unnamed else f"[{step}]" if isinstance(step, int) else f".{step}"))


@csrf_exempt
def no_such_route(request: HttpRequest, rest: str = "") -> JsonResponse:
    advice = "There is no such route. Each ends in a slash, and /api/v1/docs/ lists them."
    return JsonResponse(_body(404, advice, []), status=404)
