from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from ledger.importing.limits import MAX_FILE_BYTES

MAX_REQUEST_BYTES = MAX_FILE_BYTES + 2**16  # Room for the rest of the upload form.

Responder = Callable[[HttpRequest], HttpResponse]


def refuse_large_requests(get_response: Responder) -> Responder:
    """Django limits a form's fields but not its files, and would write any upload to disk before a view saw it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or ""
        if length.isdecimal() and float(length) > MAX_REQUEST_BYTES:  # int() raises on thousands of digits.
            return render(request, "413.html", {"limit": MAX_FILE_BYTES}, status=413)
        return get_response(request)

    return middleware
