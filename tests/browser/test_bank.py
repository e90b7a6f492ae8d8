from datetime import timedelta

from playwright.sync_api import expect

from tests.bank.statements import hdfc
from tests.browser.auditing import PHONE, audit
from tests.browser.visiting import import_csv, start_firm

OWED = {
    "Ilango Mills": 11800,
    "Seher Foods": 4371,
    "Girnar Alloys": 23600,
    "Tamra Works": 950.5,
    "Karoo Haulage": 18000,
    "Nilgiri Dyes": 7342,
    "Vaigai Agro": 5000,
    "Chenab Glass": 5000,
    "Zarina Papers": 6400,
}
CREDITS = [
    ("NEFT CR-SBIN0001234-ILANGO MILLS-BANKER-N100000000000001", 11600),
    ("UPI-SEHER FOODS-seher@okaxis-KKBK0004321-612345678901-UPI", 4371),
    ("IMPS-612345678902-GIRNAR ALL-KKBK-XXXXXX4410-PAYMENT", 23600),
    ("UPI-RAMESH K-ramesh@ybl-SBIN0001234-612345678903-INV 4", 950.5),
    ("NEFT CR-SBIN0001234-KAROO HAULAGE PVT LTD-BANKER-N100000000000002", 10000),
    ("CHQ DEP - CTS CLG1 - 412671", 7342),
    ("INTEREST CREDIT", 214),
    ("CHQ DEP - CTS CLG1 - 550012", 5000),
    ("NEFT CR-SBIN0001234-LOHIT FINANCE-BANKER-N100000000000003", 75000),
    ("NEFT CR-SBIN0001234-Z P ENTERPRISES-BANKER-N100000000000004", 6400),
]


def test_a_days_ten_credits_are_cleared_on_a_phone_in_under_ten_taps(stack, page):
    page.set_viewport_size(PHONE)
    stack.wait_for_health(worker="ok")
    today = start_firm(page, stack, "banker")
    dates = f"{today - timedelta(50)},{today - timedelta(20)}"
    rows = (f"S/{number},{name},{dates},{amount}" for number, (name, amount) in enumerate(OWED.items(), 1))
    import_csv(
        page, "\n".join(["invoice_number,customer,issue_date,due_date,amount", *rows]), books_date=today - timedelta(4)
    )
    taps = []

    def tap(role, name, within=page):
        within.get_by_role(role, name=name).first.click()
        taps.append(name)

    tap("link", "Import")
    tap("link", "Bank statement")
    content = hdfc(*((today, narration, amount) for narration, amount in CREDITS))
    page.set_input_files("[name=file]", {"name": "statement.csv", "mimeType": "text/csv", "buffer": content})
    taps.append("Choose a file")
    tap("button", "Read it")
    expect(page.get_by_role("heading", name="7 sure matches")).to_be_visible()
    audit(page)
    tap("button", "Confirm all 7")
    tap("button", "Chenab Glass")
    tap("button", "Not from a customer")
    address = page.get_by_role("link", name="Search or split").get_attribute("href")
    page.goto(f"{stack.url}{address}?q=zarina")  # Only to audit it, so it is no tap.
    page.get_by_role("link", name="Zarina Papers").click()
    audit(page)
    page.get_by_role("link", name="Bank statement").click()
    tap("button", "Zarina Papers")
    expect(page.get_by_text("70% matched unaided")).to_be_visible()
    audit(page)
    assert len(taps) < 10

    page.goto(f"{stack.url}/t/banker/reports/ageing/")
    expect(page.get_by_text("₹13,000.00").first).to_be_visible()
