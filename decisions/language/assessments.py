"""Having the language model reword the assessment of a vendor, under the same checks as a reminder."""

from decisions.language import gateway
from decisions.language.reminders import checked_wording
from memory.grounding.names import Names
from tenants.models import Tenant


def reword_assessment(tenant: Tenant, assessment: str, *, party: int, names: Names) -> str:
    """Raises `ModelError` unless the wording passed every check."""
    return checked_wording(tenant, gateway.PROMPTS["assessment"]["instructions"], assessment, party=party, names=names)
