import json
import re
from collections.abc import Callable
from functools import wraps
from hashlib import sha256
from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.encoders import JSONEncoder

from api.models import StoredResponse
from api.v1.errors import KeyReused
from tenants.context import lock

HEADER = "Idempotency-Key"
SPELLING = r"^[ -~]{1,200}$"


def idempotent(handler: Callable[..., Response]) -> Callable[..., Response]:
    """A refusal rolls back with its change, which frees the key. A dry run does not use it up either."""

    @wraps(handler)
    def once(view: Any, request: Request, **kwargs: Any) -> Response:
        key = request.headers.get(HEADER)
        if not key or request.data.get("dry_run") is True:
            return handler(view, request, **kwargs)
        if not re.fullmatch(SPELLING, key):
            raise ValidationError({HEADER: "Give up to 200 printable ASCII characters."})
        fingerprint = sha256(json.dumps([request.path, request.data], sort_keys=True).encode()).hexdigest()
        lock(f"idempotency {key}")  # A retry that overtakes its original waits here for the answer.
        if stored := StoredResponse.objects.filter(key=key).first():
            if stored.fingerprint != fingerprint:
                raise KeyReused
            return Response(json.loads(stored.body), status=stored.status, headers={"Idempotent-Replayed": "true"})
        response = handler(view, request, **kwargs)
        body = json.dumps(response.data, cls=JSONEncoder)
        StoredResponse.objects.create(key=key, fingerprint=fingerprint, status=response.status_code, body=body)
        return response

    return once
