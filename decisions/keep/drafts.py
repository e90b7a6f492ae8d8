import re

from decisions.keep.answers import Play
from ledger.models import Party
from memory.playbook.content import TEMPLATES
from tenants.context import current_tenant
from tenants.models import Language


def draft_of(play: Play, party: Party) -> str:
    """In their language, if the play has it. It takes one pass, so a name which looks like a mark stays as it is."""
    tenant = current_tenant()
    template: str = getattr(play, TEMPLATES[Language(party.language or tenant.language)]) or play.template
    names = {"[customer]": party.name, "[firm]": tenant.name}
    return re.sub(r"\[customer\]|\[firm\]", lambda mark: names[mark[0]], template)
