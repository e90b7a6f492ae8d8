"""A customer's statement: for the firm, and through a link for the customer."""

from datetime import date
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from decisions.sending.actions.links import LINK_LIFE, make_link, revoke_link
from decisions.sending.models import StatementLink
from decisions.sending.queries import firms_sender, live_links
from decisions.sending.upi import UPI_CURRENCY, qr_code, upi_address
from ledger.exporting.sheets import statement_sheets
from ledger.exporting.workbooks import excel_response
from ledger.models import Party
from ledger.queries.books_dates import books_dates
from ledger.queries.reviews import count_holding
from ledger.queries.statements import statement
from tenants.access import FirmRequest, firm_view
from tenants.context import tenant_context
from tenants.digests import token_digest
from tenants.forms import AsOfForm
from tenants.models import Role, Tenant

# The address is the secret, so it must reach no search engine and no other site.
PRIVATE = {"X-Robots-Tag": "noindex, nofollow, noarchive", "Referrer-Policy": "no-referrer"}


@firm_view(Role.VIEWER)
def firms_copy(request: FirmRequest, party_id: int) -> HttpResponse:
    party, form = get_object_or_404(Party, pk=party_id), AsOfForm(request.GET)
    context = _sheet(request.tenant, party, form.day(request.tenant.today()))
    context["to_review"] = count_holding(party.pk)
    return render(request, "sending/statement.html", context | _links(party) | {"form": form})


@firm_view(Role.VIEWER)
def in_excel(request: FirmRequest, party_id: int) -> HttpResponse:
    party, as_of = get_object_or_404(Party, pk=party_id), AsOfForm(request.GET).day(request.tenant.today())
    sheets = statement_sheets(request.tenant, statement(party, as_of))
    return excel_response(sheets, name=slugify(f"statement {party} {as_of}"))


@firm_view(Role.MEMBER)
@require_POST
def share(request: FirmRequest, party_id: int) -> HttpResponse:
    party = get_object_or_404(Party, pk=party_id)
    address = make_link(party=party)
    return render(request, "sending/links.html", _links(party) | {"new_address": address})


@firm_view(Role.MEMBER)
@require_POST
def revoke(request: FirmRequest, link_id: int) -> HttpResponse:
    link = get_object_or_404(StatementLink, pk=link_id)
    revoke_link(link=link)
    messages.success(request, "That link no longer works.")
    return redirect("statement", request.tenant.slug, link.party_id)


@never_cache
@require_safe
def customers_copy(request: HttpRequest, slug: str, token: str) -> HttpResponse:
    """A link that is wrong, expired or revoked, or whose firm does not exist, gets one and the same answer."""
    response = None
    if firm := Tenant.objects.filter(slug=slug).first():
        with tenant_context(firm), timezone.override(firm.timezone):
            if link := live_links().filter(digest=token_digest(token)).select_related("party").first():
                response = render(request, "sending/shared.html", _sheet(firm, link.party, firm.today()))
    response = response or render(request, "sending/shared_gone.html", status=404)
    for name, value in PRIVATE.items():
        response[name] = value
    return response


def _links(party: Party) -> dict[str, Any]:
    links = live_links().filter(party=party).select_related("message").order_by("-pk")
    return {"party": party, "links": links, "link_days": LINK_LIFE.days}


def _sheet(firm: Tenant, party: Party, as_of: date) -> dict[str, Any]:
    account, sender = statement(party, as_of), firms_sender()
    books_date = firm.books_cover(as_of, books_dates([party.pk]).get(party.pk))
    context: dict[str, Any] = {"firm": firm.name, "statement": account, "books_date": books_date}
    if any(balance > 0 for balance in account.balances.values()):
        context["bank_details"] = sender.bank_details
    # A past balance is not what they owe, so it is never offered for payment.
    if sender.upi_id and as_of == firm.today() and (paise := account.balances.get(UPI_CURRENCY, 0)) > 0:
        address = upi_address(upi_id=sender.upi_id, payee=firm.name, paise=paise, note=party.name)
        context["upi"] = {"id": sender.upi_id, "qr": qr_code(address), "paise": paise}
    return context
