from enum import auto

from tenants.changes import Change


class PlaybookChange(Change):
    """Each concerns the whole firm."""

    ENTRY_ADDED = auto()
    ENTRY_EDITED = auto()
    ENTRY_RETIRED = auto()
    ENTRY_RESTORED = auto()
    LIBRARY_FOLLOWED = auto()


class SyncChange(Change):
    """Announced for the whole firm, and not audited."""

    LIBRARY_PUBLISHED = auto()
    TRIAL_STARTED = auto()
    PLAYBOOK_WANTED = auto()
    PLAYBOOK_IN_STEP = auto()
