from decisions.sending.actions.delivery import deliver
from decisions.sending.changes import SendingChange
from tenants.jobs.outbox import job
from tenants.models import Tenant


@job("sending.deliver", on=[SendingChange.MESSAGE_APPROVED])
def deliver_email(tenant: Tenant, message_id: int) -> None:
    deliver(tenant=tenant, message_id=message_id)
