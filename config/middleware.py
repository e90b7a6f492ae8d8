import logging
import secrets
import time
from collections.abc import Callable
from http import HTTPMethod

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from config.logs import request_id
from ledger.importing.limits import MAX_FILE_BYTES

logger = logging.getLogger(__name__)

POLLED_ROUTES = ("healthz", "metrics")
MAX_REQUEST_BYTES = MAX_FILE_BYTES + 2**16  # Room for the rest of the upload form.

Responder = Callable[[HttpRequest], HttpResponse]


def admit_monitors(get_response: Responder) -> Responder:
    """They ask each process by its own address, which ALLOWED_HOSTS cannot list. Their answers never use the host."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path.removeprefix("/") in POLLED_ROUTES:
            request.META["HTTP_HOST"] = "localhost"
        return get_response(request)

    return middleware


def log_requests(get_response: Responder) -> Responder:
    """By route, and never by path or query: links carry tokens in them, and searches carry names."""

    def middleware(request: HttpRequest) -> HttpResponse:
        began, token = time.monotonic(), request_id.set(secrets.token_hex(8))
        try:
            response = get_response(request)
            response["X-Request-ID"] = str(request_id.get())
            facts = {
                "method": request.method if request.method in HTTPMethod.__members__ else None,
                "route": request.resolver_match and request.resolver_match.route,
                "status": response.status_code,
                "seconds": round(time.monotonic() - began, 3),
                "firm": getattr(getattr(request, "tenant", None), "pk", None),
            }
            if facts["route"] not in POLLED_ROUTES or response.status_code != 200:
                logger.info("Request answered.", extra={"facts": facts})
            return response
        finally:
            request_id.reset(token)

    return middleware


def refuse_large_requests(get_response: Responder) -> Responder:
    """Django limits a form's fields but not its files, and would write any upload to disk before a view saw it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or ""
        too_large = length.isdecimal() and float(length) > MAX_REQUEST_BYTES  # int() raises on thousands of digits.
        if too_large and not request.path.startswith("/api/"):  # The API has a lower limit, and refuses in JSON.
            return render(request, "413.html", {"limit": MAX_FILE_BYTES}, status=413)
        return get_response(request)

    return middleware
