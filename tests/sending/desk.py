"""A member at the plan, working one customer's row through the pages."""

import re
from dataclasses import dataclass
from html import unescape

from django.test import Client

from decisions.sending.actions.senders import update_sender
from decisions.sending.models import Message
from ledger.models import Interaction, Party
from tenants.context import tenant_context
from tenants.jobs.runner import run_due_jobs
from tenants.models import Job, Tenant

ADDRESS = "accounts@kaveri.example"
HTMX = {"HX-Request": "true", "HX-Current-URL": "http://localhost/t/acme/collect/"}


def typed_in(form):
    """What a browser would post if nothing were touched."""
    return {field.html_name: field.value() for field in form if field.value()}


def link_in(response, start):
    return unescape(re.search(f'href="({re.escape(start)}[^"]*)"', response.text)[1])


def statement_path(text):
    return re.search(r"/statement/acme/\w+/", text)[0]


def run_mail_jobs():
    """The other jobs are dropped, so that nothing but the check at the moment of sending brings a row up to date."""
    Job.objects.exclude(handler="sending.deliver").update(state=Job.State.DONE, attempts=1)
    run_due_jobs()


def deliver():
    run_mail_jobs()
    assert not Job.objects.filter(failures__gt=0).exists()


@dataclass
class Desk:
    firm: Tenant
    party: Party
    client: Client

    def inside(self):
        return tenant_context(self.firm)

    def configure(self, **values):
        with self.inside():
            update_sender(**values)

    def open(self):
        return self.client.get(f"/t/acme/collect/{self.party.pk}/send/", headers=HTMX)

    def draft(self, **changes):
        return typed_in(self.open().context["form"]) | {"channel": "email", "email": ADDRESS} | changes

    def post(self, values):
        return self.client.post(f"/t/acme/collect/{self.party.pk}/send/", values, headers=HTMX)

    def approve(self, **changes):
        return self.post(self.draft(**changes))

    def press(self, command, message=None):
        return self.client.post(f"/t/acme/outbox/{(message or self.messages[-1]).pk}/{command}/", headers=HTMX)

    def page(self, path="collect/"):
        return self.client.get(f"/t/acme/{path}").text

    @property
    def messages(self):
        with self.inside():
            return list(Message.objects.order_by("pk"))

    @property
    def states(self):
        return [message.state for message in self.messages]

    @property
    def reminders(self):
        with self.inside():
            return list(
                Interaction.objects.filter(kind="reminder", reversed_on=None).values_list("date", "channel", "tone")
            )
