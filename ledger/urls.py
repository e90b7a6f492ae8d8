from django.urls import path

from ledger.views import ageing, imports, money, notices, parties

urlpatterns = [
    path("ageing/", ageing.ageing, name="ageing"),
    path("ageing/excel/", ageing.ageing_in_excel, name="ageing-excel"),
    path("imports/", imports.imports, name="imports"),
    path("imports/<int:batch_id>/", imports.one_import, name="import"),
    path("customers/", parties.customers, name="customers"),
    path("customers/add/", parties.add_customer, name="add-customer"),
    path("customers/<int:party_id>/edit/", parties.edit_customer, name="edit-customer"),
    path("customers/<int:party_id>/contacts/add/", parties.add_contact, name="add-contact"),
    path("customers/<int:party_id>/conversations/add/", parties.add_interaction, name="add-interaction"),
    path("customers/<int:party_id>/promises/add/", parties.add_promise, name="add-promise"),
    path("customers/<int:party_id>/invoices/add/", money.add_invoice, name="add-invoice"),
    path("customers/<int:party_id>/payments/add/", money.add_receipt, name="add-receipt"),
    path("customers/<int:party_id>/credit-notes/add/", money.add_credit_note, name="add-credit-note"),
    path("contacts/<int:contact_id>/remove/", parties.remove_contact, name="remove-contact"),
    path("conversations/<int:interaction_id>/withdraw/", parties.withdraw_interaction, name="withdraw-interaction"),
    path("promises/<int:promise_id>/withdraw/", parties.withdraw_promise, name="withdraw-promise"),
    path("invoices/<int:invoice_id>/", money.invoice, name="invoice"),
    path("invoices/<int:invoice_id>/void/", money.void_invoice, name="void-invoice"),
    path("invoices/<int:invoice_id>/write-off/", money.write_off, name="write-off"),
    path("invoices/<int:invoice_id>/tds/", notices.close_as_tds, name="close-as-tds"),
    path("disputes/<int:dispute_id>/resolve/", notices.resolve_dispute, name="resolve-dispute"),
    path("notices/<int:notice_id>/end/", notices.end_notice, name="end-notice"),
    path("credits/review/", money.review, name="review"),
    path("credits/<int:credit_id>/allocate/", money.allocate, name="allocate"),
    path("credits/<int:credit_id>/reverse/", money.reverse_credit, name="reverse-credit"),
    path("credits/<int:credit_id>/confirm/", money.confirm_receipt, name="confirm-receipt"),
    path("allocations/<int:allocation_id>/reverse/", money.reverse_allocation, name="reverse-allocation"),
]
