import re

from decisions.keep.answers import Play
from ledger.models import Party
from tenants.context import current_tenant


def draft_of(play: Play, party: Party) -> str:
    """In one pass, so that a name which looks like a mark stays as it is."""
    names = {"[customer]": party.name, "[firm]": current_tenant().name}
    return re.sub(r"\[customer\]|\[firm\]", lambda mark: names[mark[0]], play.template)
