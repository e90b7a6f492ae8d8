from pathlib import Path

import django_stubs_ext
import environ
from csp.constants import NONE, SELF

django_stubs_ext.monkeypatch()  # Lets ModelAdmin and ModelForm take type arguments.

env = environ.Env()
PACKAGE_DIR = Path(__file__).resolve().parent.parent

SECRET_KEY = env.str("SECRET_KEY", "")
SECRET_KEY_FALLBACKS = env.str("SECRET_KEY_FALLBACKS", "").split()
DEBUG = False
BASE_URL = env.str("BASE_URL", "http://127.0.0.1:8000").rstrip("/")
_base = environ.urlparse(BASE_URL)
ALLOWED_HOSTS = [_base.hostname, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [BASE_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _base.scheme == "https"

INSTALLED_APPS = [
    "config.admin.StaffAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "tenants",
    "ledger",
    "memory",
    "decisions",
    "decisions.buy",
    "decisions.collect",
    "decisions.reports",
    "decisions.sending",
    "api",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "config.middleware.refuse_large_requests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
ROOT_URLCONF = "config.urls"
WSGI_APPLICATION = "config.wsgi.application"

DATABASES = {
    "default": {
        **env.db_url("DATABASE_URL", "postgresql:///munshi"),
        "CONN_MAX_AGE": 60,
        "CONN_HEALTH_CHECKS": True,
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PACKAGE_DIR / "templates", PACKAGE_DIR.parent / "templates"],  # In a wheel; in a checkout.
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["ledger.templatetags.figures"],
        },
    }
]
FORM_RENDERER = "config.forms.Renderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [PACKAGE_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # No collectstatic step, in a checkout or a wheel.
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

MAIL_CONFIGURED = bool(env.str("EMAIL_URL", ""))
globals().update(env.email_url_config(env.str("EMAIL_URL", "") or "dummymail://"))
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "munshi@localhost")
EMAIL_TIMEOUT = 20

TIME_ZONE = "UTC"
USE_I18N = False

REDIS_URL = env.str("REDIS_URL", "")
HINDSIGHT_URL = env.str("HINDSIGHT_URL", "").rstrip("/")
HINDSIGHT_API_KEY = env.str("HINDSIGHT_API_KEY", "")
GROQ_API_KEY = env.str("GROQ_API_KEY", "").strip()
GROQ_BASE_URL = (env.str("GROQ_BASE_URL", "") or "https://api.groq.com").rstrip("/").removesuffix("/openai/v1")
GROQ_MODEL = env.str("GROQ_MODEL", "") or "openai/gpt-oss-120b"
GROQ_DAILY_TOKENS = int(env.str("GROQ_DAILY_TOKENS", "") or 200_000)  # For each firm.

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
}
