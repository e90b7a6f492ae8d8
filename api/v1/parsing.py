import json
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

from api.v1.errors import TooLarge

DEEPEST = 8  # A batch's allocations lie five deep.


class LimitedJSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        assert parser_context
        if int(parser_context["request"].META["CONTENT_LENGTH"]) > settings.API_MAX_BODY_BYTES:
            raise TooLarge(f"A request can have {settings.API_MAX_BODY_BYTES:,} bytes at most. Send smaller batches.")
        try:
            sent = json.loads(stream.read())
        except (ValueError, RecursionError) as error:
            raise ParseError(f"The body is not JSON that can be read: {error}.") from None
        if not isinstance(sent, dict):
            raise ParseError("The body must be a JSON object.")
        _require_shallow(sent)
        return sent


def _require_shallow(sent: dict[str, Any]) -> None:
    level: list[Any] = [sent]
    for _ in range(DEEPEST):
        inside = (each for outer in level for each in (outer.values() if isinstance(outer, dict) else outer))
        level = [each for each in inside if isinstance(each, dict | list)]
    if level:
        raise ParseError(f"The body is nested more than {DEEPEST} deep.")
