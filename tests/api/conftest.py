import pytest

from api.models import ApiKey
from tests.api.calls import Caller


@pytest.fixture
def api(acme):
    return Caller.of(acme)


@pytest.fixture
def reader(acme):
    return Caller.of(acme, ApiKey.Access.READ_ONLY)


@pytest.fixture
def outsider(other):
    return Caller.of(other)
