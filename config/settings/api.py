"""The REST API and its schema."""

API_REQUESTS_A_MINUTE = 600  # For each key.
API_MAX_BODY_BYTES = 10 * 2**20  # A full batch of invoices is about a fifth of this.

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["api.v1.access.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["api.v1.access.KeyMayAct"],
    "DEFAULT_THROTTLE_CLASSES": ["api.v1.access.KeyThrottle"],
    "DEFAULT_PARSER_CLASSES": ["api.v1.parsing.LimitedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "api.v1.paging.ByCursor",
    "DEFAULT_SCHEMA_CLASS": "api.v1.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "api.v1.errors.as_response",
    "UNAUTHENTICATED_USER": None,
    "UNICODE_JSON": False,  # An error may quote half a character, which UTF-8 cannot spell.
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Munshi",
    "DESCRIPTION": "Keep Munshi in step with your books, read its advice, and record what was done.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SORT_OPERATIONS": False,
    "POSTPROCESSING_HOOKS": [],  # Leaves each list of choices beside its field, since many fields are called `kind`.
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}
