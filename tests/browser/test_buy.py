from datetime import timedelta

from playwright.sync_api import expect

from tests.browser.auditing import PHONE, audit
from tests.browser.visiting import start_firm


def test_a_request_is_approved_and_its_outcome_changes_the_next_evaluation(stack, page):
    def raise_request():
        page.get_by_role("navigation").get_by_role("link", name="Buy").click()
        page.get_by_role("link", name="New request").click()
        page.get_by_label("Item").fill("Copper wire")
        page.get_by_label("Quantity").fill("100")
        page.get_by_label("Needed by").fill(str(today + timedelta(10)))
        page.get_by_role("button", name="Save").click()

    def quote(name, rate):
        page.get_by_role("link", name="Enter quotes").click()
        row = page.get_by_role("group", name="Another vendor").first
        row.get_by_label("Vendor").fill(name)
        row.get_by_label("Rate").fill(rate)
        row.get_by_label("Tax").fill("18")
        page.get_by_role("button", name="Save and compare").click()

    page.set_viewport_size(PHONE)
    stack.wait_for_health()
    today = start_firm(page, stack, "buyer")
    raise_request()
    expect(page.get_by_text("Nobody has supplied such an item")).to_be_visible()
    quote("Tamba Wires", "500")
    vendor = page.get_by_role("article", name="Tamba Wires")
    expect(vendor).to_contain_text("they are unknown")
    before = int(vendor.locator(".miss").inner_text().removesuffix("%"))
    vendor.get_by_role("button", name="Approve").click()

    page.get_by_role("link", name="Print or send the order").click()
    expect(page.get_by_role("row", name="Total")).to_contain_text("₹59,000.00")
    audit(page)
    page.go_back()
    page.get_by_role("link", name="Record the outcome").click()
    page.get_by_label("What happened").select_option("failed")
    page.get_by_label("Anything worth remembering").fill("Their copper stock ran out")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Cancelled because of them")).to_be_visible()
    audit(page)

    page.get_by_role("navigation").get_by_role("link", name="Buy").click()
    page.get_by_role("link", name="Decided").click()
    page.get_by_role("link", name="Copper wire").click()
    page.get_by_role("link", name="Decide afresh").click()
    page.get_by_role("button", name="Save").click()
    expect(vendor).to_contain_text("had to be cancelled")
    expect(vendor).not_to_contain_text("last paid")
    quote("Tambawires", "500")
    audit(page)
    page.get_by_role("group", name="Did you mean").get_by_label("Tamba Wires").check()
    page.get_by_role("button", name="Save and compare").click()
    expect(vendor).to_contain_text("landed")
    expect(vendor).to_contain_text("Late on 1 of 1 order")
    assert int(vendor.locator(".miss").inner_text().removesuffix("%")) > before
    page.get_by_role("navigation").get_by_role("link", name="Buy").click()
    expect(page.get_by_role("article", name="Copper wire")).to_contain_text("Buy from Tamba Wires")
