import json
from collections.abc import Mapping
from itertools import chain
from typing import IO, Any

from django.conf import settings
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

from api.v1.errors import TooLarge

DEEPEST = 8  # A batch's allocations lie five deep.
_CONTAINERS = frozenset((dict, list))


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
        inside = chain.from_iterable([outer.values() if isinstance(outer, dict) else outer for outer in level])
        level = [each for each in inside if type(each) in _CONTAINERS]
    if level:
        raise ParseError(f"The body is nested more than {DEEPEST} deep.")
