"""A layout recognises one kind of table and reads it. Add a new one to `EXPORTS`."""

from ledger.importing.layouts.base import Layout
from ledger.importing.layouts.erpnext import ErpNextReceivable
from ledger.importing.layouts.odoo import OdooInvoices
from ledger.importing.layouts.quickbooks import QuickBooksAgeing, QuickBooksInvoices
from ledger.importing.layouts.tally import TallyOutstandings
from ledger.importing.layouts.xero import XeroInvoices
from ledger.importing.layouts.zoho import ZohoCreditNotes, ZohoInvoices
from ledger.importing.layouts.zoho_payments import ZohoPayments

# The first that fits is used.
EXPORTS: tuple[Layout, ...] = (
    ZohoPayments(),
    ZohoCreditNotes(),
    ZohoInvoices(),
    XeroInvoices(),
    QuickBooksAgeing(),
    QuickBooksInvoices(),
    ErpNextReceivable(),
    OdooInvoices(),
    TallyOutstandings(),
)
