from ledger.models.conversations import Channel, Interaction, Promise, Tone
from ledger.models.credits import Allocation, Credit
from ledger.models.imports import ImportBatch
from ledger.models.invoices import Instalment, Invoice, InvoiceVersion
from ledger.models.parties import Contact, Party

__all__ = [
    "Allocation",
    "Channel",
    "Contact",
    "Credit",
    "ImportBatch",
    "Instalment",
    "Interaction",
    "Invoice",
    "InvoiceVersion",
    "Party",
    "Promise",
    "Tone",
]
