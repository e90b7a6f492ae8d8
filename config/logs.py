"""One JSON object a line. What people typed, and the secrets in addresses and errors, are never in it.

So a request is logged by its route and not its path, an exception by its type and frames and not its message, and a
library's message without the text that it would have filled in.
"""

import json
import logging
import re
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

OWN_PACKAGES = ("api", "config", "decisions", "ledger", "memory", "operations", "tenants")
WITHHELD = "_"
# A library's message that has no arguments may have been filled in already, usually after one of these.
_QUOTING_STARTS = re.compile(r""": | ['"]""")
_PLACEHOLDER = re.compile(r"%(\(\w+\))?[-#0 +]*\d*(\.\d+)?[a-z]")

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


def capture_everything() -> None:
    """Python prints warnings, and exceptions that nobody catches, with their messages and not as JSON."""

    def log(error: BaseException | None) -> None:
        logging.getLogger(__name__).error("Nothing caught an exception.", exc_info=error)

    def warn(message: Warning | str, category: type[Warning], filename: str, lineno: int, *_: Any, **__: Any) -> None:
        logging.getLogger(__name__).warning("%s at %s:%s.", category.__name__, filename, lineno)

    warnings.showwarning = warn
    sys.excepthook = lambda _, error, __: log(error)
    sys.unraisablehook = lambda failure: log(failure.exc_value)
    threading.excepthook = lambda failure: log(failure.exc_value)


class JsonFormatter(logging.Formatter):
    """Ids and figures can be added to a line with `extra={"facts": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": _event(record),
            "request": request_id.get(),
            **getattr(record, "facts", {}),
            "errors": _errors(record.exc_info[1]) if record.exc_info else None,
        }
        return json.dumps({name: value for name, value in line.items() if value is not None}, default=str)


def _event(record: logging.LogRecord) -> str:
    is_own = record.name.partition(".")[0] in OWN_PACKAGES

    def shown(value: object) -> object:
        if isinstance(value, BaseException):
            return type(value).__name__
        return value if is_own or isinstance(value, int | float) else WITHHELD

    if record.name == "django.request":  # Its whole message is a status and a path.
        return "Request failed."
    if not isinstance(record.msg, str):
        return type(record.msg).__name__
    if not record.args:
        return record.msg if is_own else _QUOTING_STARTS.split(record.msg)[0]
    with suppress(TypeError, ValueError, KeyError):
        if isinstance(record.args, tuple):
            return record.msg % tuple(map(shown, record.args))
        return record.msg % {name: shown(value) for name, value in record.args.items()}
    return _PLACEHOLDER.sub(WITHHELD, record.msg)


def _errors(error: BaseException | None) -> list[dict[str, Any]]:
    """The exception, and then each that led to it."""
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return [
        {
            "type": f"{type(each).__module__}.{type(each).__qualname__}",
            "frames": [
                f"{frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}"
                for frame, line in traceback.walk_tb(each.__traceback__)
            ],
        }
        for each in chain
    ]
