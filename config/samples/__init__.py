"""Two invented firms, with dates relative to today, loaded through the same actions as anyone's."""

import tomllib
from collections.abc import Callable
from importlib.resources import files

from django.db import transaction

from config.samples.buyers import Buyer, load_buyer
from config.samples.quiet import QuietCustomer, load_quiet_customer
from config.samples.vendors import load_purchases
from decisions.collect.planning import build_plan
from decisions.keep.listing import build_watch
from memory.playbook.actions import follow_library
from tenants.actions import create_tenant, grant_staff
from tenants.context import tenant_context
from tenants.models import Tenant


def ensure_samples(email: str, password: str, progress: Callable[[str], None]) -> None:
    """Leaves alone a firm that is already there, and a password that has been changed."""
    user = grant_staff(email=email)
    if not user.has_usable_password():
        user.set_password(password)
        user.save()
    for firm in tomllib.loads((files(__name__) / "firms.toml").read_text("utf-8"))["firms"]:
        buyers = [Buyer(**buyer) for buyer in firm.pop("buyers")]
        quiet = [QuietCustomer(**customer) for customer in firm.pop("quiet", [])]
        purchases = firm.pop("purchases", [])
        if Tenant.objects.filter(slug=firm["slug"]).exists():
            continue
        progress(f"Loading the sample firm {firm['name']}")
        with transaction.atomic():
            tenant = create_tenant(owner_email=email, is_sample=True, **firm)
            with tenant_context(tenant):
                follow_library()
                for number, buyer in enumerate(buyers, start=1):
                    load_buyer(buyer, number)
                for number, customer in enumerate(quiet, start=len(buyers) + 1):
                    load_quiet_customer(customer, number)
                for purchase in purchases:
                    load_purchases(purchase)
                build_watch(tenant.today())
                build_plan(tenant.today())
