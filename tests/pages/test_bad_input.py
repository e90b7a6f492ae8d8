"""Whatever page is added later, nonsense in its fields or its address must not crash it."""

import re

import pytest
from django.db import transaction

from config.middleware import MAX_REQUEST_BYTES
from tests.support.furnished import furnish
from tests.support.routes import FIRM_ROUTES, addresses

MARKUP = '"><script>alert(1)</script>'
FIELD = re.compile(rb'<(?:input|select|textarea|button)\b[^>]* name="([\w-]+)"')
IN_ADDRESSES = ["as_of", "page", "q", "section"]


@pytest.mark.parametrize(
    "nonsense", ["a\0b", "9" * 5000, "0001-01-01", "2200-12-31", MARKUP], ids=lambda text: ascii(text[:10])
)
def test_no_page_crashes_on_nonsense_or_repeats_it_as_markup(acme, alice, nonsense):
    values = furnish(acme)
    alice.raise_request_exception = False
    for address in (address for route in FIRM_ROUTES for address in addresses(route, values)):
        with transaction.atomic():
            page = alice.get(address, dict.fromkeys(IN_ADDRESSES, nonsense))
            fields = {name.decode(): nonsense for name in FIELD.findall(page.getvalue())}
            for response in (page, alice.post(address, fields)):
                assert response.status_code < 500, (address, response.exc_info)
                assert MARKUP.encode() not in response.getvalue(), address
            transaction.set_rollback(True)


@pytest.mark.parametrize(
    ("length", "status"), [(0, 200), (MAX_REQUEST_BYTES + 1, 413), ("9" * 5000, 413)], ids=["small", "large", "absurd"]
)
def test_an_upload_that_is_too_large_is_refused_before_it_is_read(alice, length, status):
    assert alice.generic("POST", "/t/acme/imports/", CONTENT_LENGTH=str(length)).status_code == status
