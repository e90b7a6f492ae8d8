"""What the OpenAPI schema says of every route."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

from api.v1.errors import ErrorSerializer
from api.v1.idempotency import HEADER, SPELLING
from api.v1.news import REMOVED, WATERMARK

_ANY_REQUEST = {
    400: "Something in the request is wrong.",
    401: "The key is missing, unknown or revoked.",
    404: "This firm has no such record.",
    429: "Too many requests. Wait for as many seconds as `Retry-After` says.",
}
_A_WRITE = {
    403: "The key is read-only.",
    409: "It does not agree with what Munshi now holds.",
    411: "The body was sent in chunks, with no `Content-Length`.",
    413: "The request is too large.",
    415: "The body is not `application/json`.",
    422: f"The {HEADER} has been used for a different request.",
}


class Schema(AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        of_answers = [("Location", 202, "The job's `url`."), ("Retry-After", 202, "Seconds to wait before polling.")]
        sent = []
        if self.method == "POST":
            about = "Makes a retry safe: the same request gets the same answer, and takes effect once."
            sent.append(OpenApiParameter(HEADER, str, OpenApiParameter.HEADER, description=about, pattern=SPELLING))
        elif getattr(self.view, "action", "") in ("list", "plan"):
            of_answers += [
                (WATERMARK, 200, "Keep the first page's, and send it as `updated_since` next time."),
                (REMOVED, 200, "`true` if an import has been undone since `updated_since`. Read the whole list again."),
            ]
        return sent + [
            OpenApiParameter(name, str, OpenApiParameter.HEADER, description=about, response=[status])
            for name, status, about in of_answers
        ]

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            content = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer(), "response").ref}}
            for status, meaning in sorted((_ANY_REQUEST | (_A_WRITE if self.method == "POST" else {})).items()):
                operation["responses"][str(status)] = {"description": meaning, "content": content}
        return operation


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class, name = "api.v1.access.KeyAuthentication", "key"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
