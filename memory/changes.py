from enum import auto

from tenants.changes import Change


class MemoryChange(Change):
    """Announced, and not audited, since nobody makes them. The subject of each is the party's id."""

    EPISODES_RETAINED = auto()  # The bank has caught up with a party who has more than routine invoices.
    PRECEDENTS_FOUND = auto()
    REFLECTED = auto()
    PLAY_SETTLED = auto()
    # These concern the whole firm.
    BACKFILL_WRITTEN = auto()
    EPISODES_WANTED = auto()
    LIST_CHANGED = auto()
    BANKS_LOST = auto()


class BanksChange(Change):
    EXTRACTION_CHANGED = auto()
