from decisions.sending.actions.delivery import deliver
from decisions.sending.actions.messages import settle_if_reminded
from decisions.sending.changes import SendingChange
from ledger.changes import ReminderChange
from tenants.context import tenant_context
from tenants.jobs.outbox import job
from tenants.models import Tenant


@job("sending.deliver", on=[SendingChange.MESSAGE_APPROVED, SendingChange.MESSAGE_SCHEDULED])
def deliver_email(tenant: Tenant, message_id: int) -> None:
    deliver(tenant=tenant, message_id=message_id)


@job("sending.settle", on=[ReminderChange.REMINDER_LOGGED])
def settle(tenant: Tenant, party_id: int) -> None:
    with tenant_context(tenant):
        settle_if_reminded(party_id=party_id)
