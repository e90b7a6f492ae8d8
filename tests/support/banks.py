"""What Hindsight really holds, beside what it should."""

from django.conf import settings
from hindsight_client import Hindsight

from memory.gateway import Bank, bank_id
from memory.models import Episode
from tenants.context import tenant_context


def remembered(firm):
    """Each memory's document and text. A document retained twice would show twice."""
    with Hindsight(settings.HINDSIGHT_URL, settings.HINDSIGHT_API_KEY) as client:
        memories = client.list_memories(bank_id(firm, Bank.RELATIONSHIPS), limit=1000).to_dict()["items"]
    return sorted((each["document_id"], each["text"]) for each in memories)


def episodes(firm, **filters):
    with tenant_context(firm):
        return sorted(Episode.objects.filter(withdrawn=False, **filters).values_list("document_id", "text"))
