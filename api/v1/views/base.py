from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.utils.cache import add_never_cache_headers
from rest_framework import mixins
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import GenericViewSet

from api.v1 import news
from api.v1.access import key_of
from api.v1.errors import LengthRequired
from api.v1.paging import PageAsked
from api.v1.serializers.acts import SinceAsked
from tenants.context import tenant_context

POLL_SECONDS = 2


class FirmViewSet(GenericViewSet[Any]):
    # Runs in one transaction inside the key's firm, and a refusal rolls it back. This is no docstring, because the
    # schema would show that on every route.

    lookup_value_converter = "int"
    _entered = False

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self._until_answered:
            response = super().dispatch(request, *args, **kwargs)
        if isinstance(response, Response) and response.status_code == 202:  # Here, so that a replay has them too.
            response["Location"], response["Retry-After"] = response.data["url"], str(POLL_SECONDS)
        add_never_cache_headers(response)
        return response

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.method == "POST":
            if "Transfer-Encoding" in request.headers and not request.META.get("CONTENT_LENGTH"):
                raise LengthRequired  # Django would read the body as empty.
            _ = request.data  # Now, so that a slow upload holds no transaction open.
        key = key_of(request)
        self._until_answered.enter_context(tenant_context(key.tenant, key=str(key)))
        self._entered = True

    def handle_exception(self, exc: Exception) -> Response:
        if self._entered:
            transaction.set_rollback(True)
        return super().handle_exception(exc)


class Records(mixins.ListModelMixin, mixins.RetrieveModelMixin, FirmViewSet):
    filterset_class: Any

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        _refuse_others(request, [*self.filterset_class.base_filters, *PageAsked().fields])
        headers = news.headers(checked(SinceAsked, request.query_params).get("updated_since"))
        return Response(super().list(request, *args, **kwargs).data, headers=headers)

    def created(self, pk: int) -> Response:
        return Response(self.get_serializer(self.get_queryset().get(pk=pk)).data, status=201)


def _refuse_others(request: Request, known: Iterable[str]) -> None:
    """A misspelt filter must not pass for no filter, nor a misspelt `as_of` for today."""
    names = sorted(known)
    if unknown := request.query_params.keys() - names:
        message = f"There is no such parameter. This route takes: {', '.join(names)}."
        raise ValidationError(dict.fromkeys(sorted(unknown), message))


def queried(serializer: type[Serializer[Any]], request: Request, *, paged: bool = False) -> dict[str, Any]:
    _refuse_others(request, [*serializer().fields, *(PageAsked().fields if paged else ())])
    return checked(serializer, request.query_params)


def checked(serializer: type[Serializer[Any]], sent: Any) -> dict[str, Any]:
    reading = serializer(data=sent)
    reading.is_valid(raise_exception=True)
    return dict(reading.validated_data)
