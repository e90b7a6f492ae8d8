import time
from datetime import timedelta

from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from playwright.sync_api import expect

from tests.browser.auditing import PHONE, audit
from tests.browser.visiting import PASSWORD, import_csv, sign_in, start_firm
from tests.support.commands import PATIENCE_SECONDS
from tests.support.midday import at_midday


def test_a_stranger_signs_up_starts_a_firm_and_reaches_its_first_plan(stack, page):
    zone, today = at_midday()
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.set_viewport_size(PHONE)
    stack.wait_for_health(worker="ok")
    page.goto(stack.url)
    audit(page)
    page.get_by_role("link", name="Sign up").click()
    page.get_by_label("E-mail").fill("first-run@example.com")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill("not the same phrase")
    page.get_by_role("button", name="Sign up").click()
    expect(page.get_by_role("alert")).to_contain_text("The two passwords differ")
    audit(page)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    page.get_by_label("Firm's name").fill("First Run Traders")
    page.get_by_label("Time zone").select_option(zone)
    page.get_by_role("button", name="Start the firm").click()
    expect(page.get_by_role("heading", name="Welcome to First Run Traders")).to_be_visible()
    audit(page)

    row = f"1,Ashok Mills,{today - timedelta(50)},{today - timedelta(20)},8000"
    import_csv(page, f"invoice_number,customer,issue_date,due_date,amount\n{row}\n", books_date=today, check=audit)
    page.get_by_role("link", name="See today's plan").click()
    expect(page.get_by_role("article", name="Ashok Mills")).to_contain_text("₹8,000.00 is 20 days overdue")


def test_an_invited_viewer_joins_and_turns_on_two_factor_sign_in(stack, page):
    stack.wait_for_health(database="ok")
    start_firm(page, stack, "inviter")
    page.locator(".account summary").click()
    page.get_by_role("link", name="Settings and team").click()
    page.get_by_role("link", name="Team", exact=True).click()
    page.get_by_label("E-mail").fill("invited@example.com")
    page.get_by_label("Role", exact=True).select_option("viewer")
    page.get_by_role("button", name="Invite").click()
    link = page.locator("#new-link").inner_text()
    audit(page)

    page.context.clear_cookies()
    page.goto(link)
    page.fill("[name=password1]", PASSWORD)
    page.fill("[name=password2]", PASSWORD)
    page.get_by_role("button", name="Join").click()
    expect(page.get_by_text("A member of the firm can import them")).to_be_visible()

    page.locator(".account summary").click()
    page.get_by_role("link", name="Your account").click()
    page.get_by_role("link", name="Turn on").click()
    page.get_by_role("link", name="Turn on").click()
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Confirm").click()
    secret = page.locator("#key").text_content()
    audit(page)
    page.get_by_label("Code").fill(format_hotp_value(hotp_value(secret, int(time.time()) // 30)))
    page.get_by_role("button", name="Turn on").click()
    recovery_code = page.locator("#codes").inner_text().split()[0]

    page.context.clear_cookies()
    sign_in(page, stack.url, "invited@example.com", PASSWORD)
    page.get_by_label("Code").fill(recovery_code)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name="Welcome to")).to_be_visible()
