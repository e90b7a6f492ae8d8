"""A customer's statement: for the firm, and through a link for the customer."""

from datetime import date
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from decisions.sending.actions.links import LINK_LIFE, make_link, revoke_link
from decisions.sending.models import StatementLink
from decisions.sending.queries import firms_sender, live_links
from decisions.sending.upi import UPI_CURRENCY, UpiRequest
from ledger.exporting.sheets import statement_sheets
from ledger.exporting.workbooks import excel_response
from ledger.models import Party, Review
from ledger.queries.books_dates import books_dates
from ledger.queries.reviews import count_holding, holding, open_reviews
from ledger.queries.statements import statement
from tenants.access import FirmRequest, View, firm_view
from tenants.context import current_tenant, tenant_context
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
    if is_in_doubt(party):
        return withheld(request, party)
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


def by_link(view: View) -> View:
    """Run a view inside the firm, for whoever holds a live link. It is given the link and the statement's address.

    A link that is wrong, expired or revoked, or whose firm does not exist, gets one and the same answer.
    """

    @never_cache
    @wraps(view)
    def opened(request: HttpRequest, slug: str, token: str, **kwargs: Any) -> HttpResponse:
        response = None
        if firm := Tenant.objects.filter(slug=slug).first():
            with tenant_context(firm), timezone.override(firm.timezone):
                if link := live_links().filter(digest=token_digest(token)).select_related("party").first():
                    if request.method != "POST" and is_in_doubt(link.party):  # An answer is never turned away.
                        response = render(request, "sending/being_checked.html", {"firm": firm.name})
                    else:
                        response = view(request, link, reverse("shared-statement", args=[slug, token]), **kwargs)
        response = response or render(request, "sending/shared_gone.html", status=404)
        for name, value in PRIVATE.items():
            response[name] = value
        return response

    return opened


@require_safe
@by_link
def customers_copy(request: HttpRequest, link: StatementLink, _: str) -> HttpResponse:
    firm = current_tenant()
    return render(request, "sending/shared.html", _sheet(firm, link.party, firm.today()))


def is_in_doubt(party: Party) -> bool:
    """Say whether a review may change their balance, other than by a typed payment, which a statement sets apart."""
    reviews = open_reviews(current_tenant().today()).filter(holding(party.pk))
    return reviews.exclude(kind=Review.Kind.TYPED_CREDIT).exists()


def withheld(request: FirmRequest, party: Party) -> HttpResponse:
    """Refuse a statement as a file, which could be passed on with nothing to show that its balance is in doubt."""
    messages.error(request, "Their statement cannot be saved as a file until their reviews are answered.")
    return redirect("statement", request.tenant.slug, party.pk)


def _links(party: Party) -> dict[str, Any]:
    links = live_links().filter(party=party).select_related("message").order_by("-pk")
    return {"party": party, "links": links, "link_days": LINK_LIFE.days}


def _sheet(firm: Tenant, party: Party, as_of: date) -> dict[str, Any]:
    account, sender = statement(party, as_of), firms_sender()
    books_date = firm.books_cover(as_of, books_dates([party.pk]).get(party.pk))
    context: dict[str, Any] = {"firm": firm.name, "statement": account, "books_date": books_date}
    if any(balance > 0 for balance in account.balances.values()):
        context |= {"owes": True, "bank_details": sender.bank_details}
    # A past balance is not what they owe, so it is never offered for payment.
    if sender.upi_id and as_of == firm.today() and (paise := account.balances.get(UPI_CURRENCY, 0)) > 0:
        context["upi"] = UpiRequest(sender.upi_id, firm.name, paise, party.name)
    return context
