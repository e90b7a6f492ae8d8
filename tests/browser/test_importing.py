from datetime import timedelta

from playwright.sync_api import expect

from tests.browser.auditing import PHONE, audit
from tests.browser.visiting import start_firm


def upload(page, text):
    page.get_by_role("link", name="Import", exact=True).first.click()
    page.set_input_files("[name=file]", {"name": "khata.csv", "mimeType": "text/csv", "buffer": text.encode()})
    audit(page)
    page.get_by_role("button", name="Preview").click()


def map_columns(page, fields):
    for heading, label in fields.items():
        page.get_by_label(heading, exact=True).select_option(label=label)
    audit(page)
    page.get_by_role("button", name="See the total").click()


def test_a_newcomer_reaches_the_right_total_from_two_spreadsheets_in_their_own_words(stack, page):
    page.set_viewport_size(PHONE)
    stack.wait_for_health(worker="ok")
    today = start_firm(page, stack, "khata")
    old, new, paid = (f"{today - timedelta(days):%d-%b-%Y}" for days in (70, 50, 2))

    upload(page, f"Parchi,Grahak,Tithi,Rakam\n11,Ilango Mills,{old},9000\n12,Seher Foods,{new},4000\n")
    expect(page.get_by_text("Ilango Mills · Seher Foods")).to_be_visible()
    map_columns(
        page, {"Parchi": "Invoice number", "Grahak": "Customer", "Tithi": "Invoice date", "Rakam": "Invoice amount"}
    )
    page.get_by_label("Bills that are owed").check()
    audit(page)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_text("goes from ₹0.00 to ₹13,000.00")).to_be_visible()
    page.get_by_role("button", name="Load this file").click()
    expect(page.get_by_text("Loaded, complete up to")).to_be_visible()

    upload(page, f"Kab,Kisne,Kitna,Parchi\n{paid},Ilango Mills,2500,11\n")
    page.get_by_role("link", name="Payments received").click()
    map_columns(
        page,
        {"Kab": "Date received", "Kisne": "Customer", "Kitna": "Amount received", "Parchi": "Invoice that it paid"},
    )
    expect(page.get_by_text("goes from ₹13,000.00 to ₹10,500.00")).to_be_visible()
    audit(page)
    page.get_by_role("button", name="Load this file").click()
    page.get_by_role("link", name="See today's plan").click()
    expect(page.get_by_role("article", name="Ilango Mills")).to_contain_text("₹6,500.00")
