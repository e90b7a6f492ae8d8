from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.browser.visiting import PASSWORD, PHONE, fits_its_width, import_csv
from tests.support.commands import PATIENCE_SECONDS


def test_a_stranger_signs_up_starts_a_firm_and_reaches_its_first_plan(stack, page):
    today = datetime.now(ZoneInfo("Asia/Kolkata")).date()
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.set_viewport_size(PHONE)
    stack.wait_for_health(worker="ok")
    page.goto(stack.url)
    page.get_by_role("link", name="Sign up").click()
    page.get_by_label("E-mail").fill("first-run@example.com")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    page.get_by_label("Firm's name").fill("First Run Traders")
    page.get_by_role("button", name="Start the firm").click()
    expect(page.get_by_role("heading", name="Welcome to First Run Traders")).to_be_visible()
    assert fits_its_width(page)

    row = f"1,Ashok Mills,{today - timedelta(50)},{today - timedelta(20)},8000"
    import_csv(page, f"invoice_number,customer,issue_date,due_date,amount\n{row}\n", books_date=today)
    page.get_by_role("link", name="See today's plan").click()
    expect(page.get_by_role("article", name="Ashok Mills")).to_contain_text("₹8,000.00 is 20 days overdue")
