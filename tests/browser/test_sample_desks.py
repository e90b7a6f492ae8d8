"""Buy and Keep, from the advice to its outcome, in the sample firm."""

from playwright.sync_api import expect

from tests.browser.auditing import wait_for_rest
from tests.browser.visiting import sign_in


def open_desk(stack, page, desk):
    stack.wait_for_health()
    sign_in(page, stack.url, stack.email, stack.password)
    page.goto(f"{stack.url}/t/meridian/{desk}/")
    wait_for_rest(page)


def test_the_reliable_steel_vendor_is_approved_and_a_short_delivery_is_recorded_as_one(stack, page):
    open_desk(stack, page, "buy")
    page.get_by_role("article", name="Structural steel").get_by_role("link", name="Compare the vendors").click()
    expect(page.get_by_role("region", name="The advice")).to_contain_text("MetalWorks is the best choice")
    wait_for_rest(page)
    page.get_by_role("article", name="MetalWorks").get_by_role("button", name="Approve").click()
    page.get_by_role("link", name="Record the outcome").click()
    page.get_by_label("Quantity delivered").fill("1000")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("90% short")).to_be_visible()


def test_a_customer_who_came_for_speed_is_offered_stock_and_leaves_the_list_once_lost(stack, page):
    open_desk(stack, page, "keep")
    row = page.get_by_role("article", name="Konkan Boat Builders")
    row.get_by_role("link", name="Open the case").click()
    expect(page.get_by_role("heading", name="Stock held for them", exact=True)).to_be_visible()
    wait_for_rest(page)
    page.get_by_role("button", name="Accept").click()
    page.get_by_role("link", name="Record the outcome now").click()
    page.get_by_label("How it ended").select_option("no")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("navigation").get_by_role("link", name="Keep").click()
    expect(page.get_by_role("article", name="Godavari")).to_be_visible()
    expect(row).to_have_count(0)
