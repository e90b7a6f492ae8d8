"""The real settings, read from an environment that has none of the developer's own in it."""

import os

from config.collector import collect_less_often
from tests.support.environment import clean_environment

_environment = clean_environment(
    DJANGO_SETTINGS_MODULE=__name__,
    OMP_NUM_THREADS="1",  # As the command line sets.
    OPENBLAS_NUM_THREADS="1",
    SECRET_KEY="for tests only",
    CELERY_BROKER_URL="memory://localhost/",
    DATABASE_URL="postgresql://%2Fno-database-fixture/munshi",  # Until `django_db_setup` starts a server.
)
os.environ.clear()
os.environ.update(_environment)
collect_less_often()

from config.settings import *  # noqa: E402, F403

LOGGING["root"]["handlers"] = []  # noqa: F405 (pytest shows a failing test's log itself)
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or every test's client would list all the static files.
