from decisions.collect.replies.actions import READING, fitted_to_ledger, forget_unconfirmed
from decisions.collect.replies.models import PendingReply
from decisions.language.model_replies import improve_reading
from tenants.changes import FirmChange
from tenants.context import tenant_context
from tenants.jobs.outbox import job
from tenants.models import Tenant


@job("collect.read_reply", slow=True)
def read_with_model(tenant: Tenant, reply_id: int) -> None:
    with tenant_context(tenant):
        waiting = PendingReply.objects.filter(pk=reply_id, awaits_model=True, interaction=None)
        reply = waiting.first()
    if reply is None:
        return
    by_rules = READING.validate_python(reply.reading)
    reading = improve_reading(tenant, reply.text, reply.received, by_rules) or by_rules
    with tenant_context(tenant):
        fitted = fitted_to_ledger(reading, reply.party, reply.received, reply.text)
        waiting.update(reading=READING.dump_python(fitted, mode="json"), awaits_model=False)


@job("collect.tidy_replies", on=[FirmChange.DAY_STARTED])
def tidy(tenant: Tenant, _: int) -> None:
    with tenant_context(tenant):
        forget_unconfirmed()
