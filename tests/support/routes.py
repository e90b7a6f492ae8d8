"""Every route, found from the resolver. A new parameter needs a line in furnished.py."""

import re
from itertools import product

import pytest
from django.urls import URLResolver, get_resolver

FIRM_PAGES = "t/<slug:slug>/"
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern)
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


FIRM_ROUTES = [route.removeprefix(FIRM_PAGES) for route in routes() if route.startswith(FIRM_PAGES)]


def addresses(route, values):
    names = PARAMETER.findall(route)
    if unknown := set(names) - set(values):
        pytest.fail(f"{route} takes {', '.join(unknown)}: add it to PARAMETERS in tests/support/furnished.py.")
    for chosen in product(*(values[name] for name in names)):
        yield "/t/acme/" + PARAMETER.sub("{}", route).format(*chosen)
