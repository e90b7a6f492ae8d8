import gzip
import json
import random
from types import ModuleType

import pytest

from ledger.sources.connections.packages import packages
from ledger.sources.tally import listing
from tests.connections.books import Books
from tests.connections.tally import Tally
from tests.connections.tally_agent import download, post
from tests.connections.zoho import Zoho


@pytest.fixture(autouse=True)
def unpaced(monkeypatch):
    for package in packages().values():
        monkeypatch.setattr(package, "calls_a_minute", 60_000, raising=False)


@pytest.fixture
def seed():
    """A test may parametrize it."""
    return 0


@pytest.fixture
def books(seed):
    return Books(random.Random(seed))


@pytest.fixture
def zoho(books, settings):
    with Zoho(books, per_page=4) as stand_in:
        for name, value in stand_in.settings.items():
            setattr(settings, name, value)
        yield stand_in


@pytest.fixture
def tally(books, monkeypatch):
    monkeypatch.setattr(listing, "INDEX_SPAN", 8)
    monkeypatch.setattr(listing, "VOUCHERS_AT_ONCE", 3)
    with Tally() as stand_in:
        stand_in.follow(books)
        yield stand_in


@pytest.fixture
def agent(alice, tally):
    """The download, run in this process. It reaches Munshi through the test client."""
    module = ModuleType("agent")
    exec(download(alice, tally.port), vars(module))
    module.tell_munshi = lambda message: post(
        module.SETTINGS["key"], gzip.compress(json.dumps(message).encode())
    ).json()
    return module
