"""The answer to a request that failed: JSON under /api/, and a page elsewhere. Neither needs the database."""

import sys

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from api.v1.errors import as_json
from tenants.outages import outage_behind


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if request.path.startswith("/api/"):
        return as_json(error)
    outage = outage_behind(error)
    return HttpResponse(render_to_string("500.html", {"outage": outage}), status=503 if outage else 500)
