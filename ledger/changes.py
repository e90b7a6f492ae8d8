"""Names the changes that the ledger's actions record in the audit trail, and that jobs subscribe to."""

from enum import auto

from tenants.changes import Change


class LedgerChange(Change):
    """A change to a customer's account. Its subject is the party's id, but an import concerns the whole firm."""

    PARTY_ADDED = auto()
    PARTY_CHANGED = auto()
    CONTACT_ADDED = auto()
    CONTACT_CHANGED = auto()
    CONTACT_REMOVED = auto()
    INVOICE_RECORDED = auto()
    INVOICE_VOIDED = auto()
    RECEIPT_RECORDED = auto()
    CREDIT_NOTE_RECORDED = auto()
    INVOICE_WRITTEN_OFF = auto()
    CREDIT_REVERSED = auto()
    CREDIT_ALLOCATED = auto()
    ALLOCATION_REVERSED = auto()
    PROMISE_RECORDED = auto()
    PROMISE_WITHDRAWN = auto()
    INTERACTION_LOGGED = auto()
    INTERACTION_WITHDRAWN = auto()
    DISPUTE_RECORDED = auto()
    DISPUTE_RESOLVED = auto()
    NOTICE_RECORDED = auto()
    NOTICE_ENDED = auto()
    TASK_CHANGED = auto()
    BOOKS_IMPORTED = auto()
    CONTACTS_IMPORTED = auto()
    IMPORT_UNDONE = auto()
    PARTIES_MERGED = auto()  # The subject is the party that remains.
    MERGE_UNDONE = auto()
    PARTY_RENAMED = auto()  # The books' new name for them had been added as a party, which is now merged.
    REVIEW_ANSWERED = auto()


class ReminderChange(Change):
    """This goes with `INTERACTION_LOGGED` when the interaction is a reminder. Its subject is the party's id."""

    REMINDER_LOGGED = auto()


class PurchaseChange(Change):
    """A change to orders or deliveries. Its subject is the vendor's id, but an import concerns the whole firm."""

    ORDER_RECORDED = auto()
    DELIVERY_RECORDED = auto()
    DELIVERY_WITHDRAWN = auto()
    ORDERS_IMPORTED = auto()


class EventChange(Change):
    """A change to a customer's events. Its subject is their id, but an import concerns the whole firm."""

    EVENT_RECORDED = auto()
    EVENT_WITHDRAWN = auto()
    COMPLAINT_RESOLVED = auto()
    EVENTS_IMPORTED = auto()


class ErasureChange(Change):
    """The steps of erasing a party, in order. Each step's job announces the next, with the party's id."""

    PARTY_ERASED = auto()
    MEMORY_CLEARED = auto()
    DESKS_CLEARED = auto()
    ANSWERS_CLEARED = auto()
    COPIES_CLEARED = auto()
    ERASURE_FINISHED = auto()


class TidyingChange(Change):
    """A change that is recorded for the audit trail alone, because it alters no fact about a party."""

    COLUMNS_MAPPED = auto()
    MAPPING_FORGOTTEN = auto()
    PARTIES_KEPT_APART = auto()
    STATEMENT_ADDED = auto()
    STATEMENT_REMOVED = auto()
    BANK_LINE_DECIDED = auto()
    BANK_LINE_UNDONE = auto()
