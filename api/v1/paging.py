from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

USUAL_PAGE, LARGEST_PAGE = 100, 1000


class PageAsked(serializers.Serializer[Any]):
    cursor = serializers.IntegerField(min_value=0, max_value=2**62, default=0)
    limit = serializers.IntegerField(min_value=1, max_value=LARGEST_PAGE, default=USUAL_PAGE)


def absolute(request: Request, path: str) -> str:
    """Behind a proxy, only BASE_URL knows whether the client came by HTTPS."""
    is_public = request.get_host() == urlsplit(settings.BASE_URL).netloc
    return settings.BASE_URL + path if is_public else request.build_absolute_uri(path)


class ByCursor(BasePagination):
    """In order of id, which never changes: so no record is missed or repeated while others are written."""

    def window(self, rows: QuerySet[Any], cursor: int) -> QuerySet[Any]:
        return rows.filter(pk__gt=cursor).order_by("pk")

    def cursor_after(self, page: list[Any], cursor: int) -> int:
        return int(page[-1].pk)

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        asked = PageAsked(data=request.query_params)
        asked.is_valid(raise_exception=True)
        cursor, limit = asked.validated_data["cursor"], asked.validated_data["limit"]
        rows = list(self.window(queryset, cursor)[: limit + 1])
        page, self.next = rows[:limit], None
        if len(rows) > limit:
            here = absolute(request, request.get_full_path())
            self.next = replace_query_param(here, "cursor", self.cursor_after(page, cursor))
        return page

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.next})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        following = {"type": ["string", "null"], "description": "The address of the next page."}
        return {"type": "object", "required": ["results", "next"], "properties": {"results": schema, "next": following}}

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        limit = {"type": "integer", "minimum": 1, "maximum": LARGEST_PAGE, "default": USUAL_PAGE}
        cursor = {"type": "string", "pattern": "^[0-9]{1,18}$"}
        return [
            {"name": "limit", "in": "query", "required": False, "schema": limit},
            {"name": "cursor", "in": "query", "required": False, "schema": cursor, "description": "Follow `next`."},
        ]


class ByRank(ByCursor):
    """For rows that are already in an order of their own."""

    def window(self, rows: QuerySet[Any], cursor: int) -> QuerySet[Any]:
        return rows[cursor:]

    def cursor_after(self, page: list[Any], cursor: int) -> int:
        return cursor + len(page)
