"""Commands that work on a firm's data."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from config.cli.arguments import Commands, iso_date
from config.cli.environment import setup_django
from config.cli.files import add_reading_options
from tenants.errors import MunshiError

if TYPE_CHECKING:
    from tenants.models import Tenant, User


def add_commands(commands: Commands) -> None:
    def group(name: str, about: str) -> Commands:
        return commands.add_parser(name, help=about).add_subparsers(metavar="ACTION", required=True)

    parser = group("tenant", "Create a firm").add_parser("create", help="Create a firm and its owner")
    parser.add_argument("slug", metavar="SLUG", help="its name in addresses, such as acme")
    parser.add_argument("--owner", required=True, metavar="EMAIL")
    parser.add_argument("--name", default="", help="its name on pages and in drafts")
    parser.add_argument("--currency", type=str.upper, default="INR", metavar="CODE", help="default: %(default)s")
    parser.add_argument("--timezone", default="Asia/Kolkata", metavar="ZONE", help="default: %(default)s")
    parser.set_defaults(run=create_tenant)

    parser = group("staff", "Give someone the Django admin").add_parser("create", help="Make a user platform staff")
    parser.add_argument("email", metavar="EMAIL")
    parser.set_defaults(run=create_staff)

    parser = commands.add_parser("import", help="Load a list of invoices or purchase orders into a firm")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--tenant", required=True, metavar="SLUG")
    parser.add_argument("--books-date", type=iso_date, metavar="DATE", help="default: the latest date in the file")
    parser.add_argument("--all-unpaid", action="store_true", help="settle earlier files' invoices that it leaves out")
    add_reading_options(parser)
    parser.set_defaults(run=import_file)

    parser = commands.add_parser("plan", help="Print a firm's collection plan")
    parser.add_argument("--tenant", required=True, metavar="SLUG")
    parser.add_argument("--as-of", type=iso_date, metavar="DATE", help="default: today, in the firm's time zone")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=print_plan)

    parser = group("memory", "Rebuild a firm's memory").add_parser("rebuild", help="Refill the banks from the ledger")
    parser.add_argument("--tenant", required=True, metavar="SLUG")
    parser.set_defaults(run=rebuild_memory)


def create_tenant(arguments: argparse.Namespace) -> None:
    setup_django()
    from tenants import actions

    tenant = actions.create_tenant(
        slug=arguments.slug,
        owner_email=arguments.owner,
        name=arguments.name,
        currency=arguments.currency,
        timezone=arguments.timezone,
    )
    _print_way_in(tenant.memberships.get().user, f"Created {tenant}.", f"/t/{tenant.slug}/")


def create_staff(arguments: argparse.Namespace) -> None:
    setup_django()
    from tenants.actions import grant_staff

    user = grant_staff(email=arguments.email)
    _print_way_in(user, f"{user} is platform staff.", "/admin/")


def _print_way_in(user: "User", news: str, path: str) -> None:
    """Standard output gets only the link."""
    from django.conf import settings

    from tenants.accounts import password_link

    if user.has_usable_password():
        print(f"{news} {user} already has a password, and can go straight to:", file=sys.stderr)
        print(settings.BASE_URL + path)
    else:
        print(f"{news} This link lets {user} set a password. It works once, within three days:", file=sys.stderr)
        print(password_link(user))


def _find_tenant(slug: str) -> "Tenant":
    setup_django()
    from tenants.models import Tenant
    from tenants.saving import require_storable

    require_storable(slug)
    if tenant := Tenant.objects.filter(slug=slug).first():
        return tenant
    raise MunshiError(f"there is no firm {slug!r}. Create it with `munshi tenant create`.")


def import_file(arguments: argparse.Namespace) -> None:
    tenant = _find_tenant(arguments.tenant)
    from ledger.actions.imports import load_batch, upload_file
    from ledger.importing.orders import read_file
    from ledger.importing.reader import read_path
    from tenants.context import tenant_context

    path, currency = arguments.file, arguments.currency or tenant.currency
    books = read_file(read_path(path), str(path), currency=currency, date_order=arguments.date_order)
    with tenant_context(tenant):
        batch = upload_file(name=path.name, content=b"", date_order=arguments.date_order or "")
        batch.books_date, batch.lists_all_unpaid = arguments.books_date, arguments.all_unpaid
        load_batch(batch=batch, books=books)
    for notice in batch.notices:
        print(f"Warning: {notice}", file=sys.stderr)
    print("\n".join(f"{name.capitalize()}: {count:,}" for name, count in batch.counts.items()) or "Nothing changed.")


def print_plan(arguments: argparse.Namespace) -> None:
    tenant = _find_tenant(arguments.tenant)
    from decisions.collect.planning import build_plan
    from decisions.collect.report import describe_plan
    from memory.banks import notice_lost_banks
    from memory.handlers import retain
    from tenants.context import tenant_context

    lost = notice_lost_banks(tenant)
    with tenant_context(tenant):
        plan = describe_plan(build_plan(arguments.as_of or tenant.today()))
        if lost:
            retain.queue()
    print(json.dumps(plan, indent=2, default=str) if arguments.json else _as_text(plan))


def _as_text(plan: dict[str, Any]) -> str:
    from decisions.collect.queries import SECTION_TITLES

    lines, section = [f"Plan as of {plan['as_of']}{' (a replay)' if plan['replay'] else ''}"], None
    for item in plan["items"]:
        if item["section"] != section:
            section = item["section"]
            lines += ["", SECTION_TITLES[section]]
        expected = "unlikely soon" if item["unlikely_soon"] else f"expected {item['expected_date']}"
        advice = [] if item["hold"] else [f"{item['priority']} priority", item["channel"], item["tone"]]
        owed = f"{item['currency']} {item['open_amount']} open"
        lines.append(f"{item['position'] or '-':>4}  {item['customer']}: {', '.join([owed, expected, *advice])}")
        lines.append(f"      {item['reason']}")
    return "\n".join(lines if plan["items"] else [*lines, "Nobody owes anything."])


def rebuild_memory(arguments: argparse.Namespace) -> None:
    tenant = _find_tenant(arguments.tenant)
    from memory.rebuilding import rebuild

    print(f"Retained {rebuild(tenant):,} episodes.")
