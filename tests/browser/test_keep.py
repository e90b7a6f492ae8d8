from datetime import timedelta

from playwright.sync_api import expect

from tests.browser.auditing import PHONE, audit, wait_for_rest
from tests.browser.visiting import start_firm


def test_a_note_changes_a_quiet_customers_play_and_their_order_settles_it(stack, page, tmp_path):
    page.set_viewport_size(PHONE)
    stack.wait_for_health()
    today = start_firm(page, stack, "keeper")
    sales = [("Tapti Mills", days) for days in range(90, 300, 30)] + [("Steady", days) for days in range(0, 300, 30)]
    rows = [f"{number},{name},{today - timedelta(days)},9000" for number, (name, days) in enumerate(sales)]
    (path := tmp_path / "sales.csv").write_text("\n".join(["invoice_number,customer,issue_date,amount", *rows]))
    assert stack.run("import", str(path), "--tenant", "keeper", "--answer", "list=sales").returncode == 0

    page.get_by_role("navigation").get_by_role("link", name="Keep").click()
    row = page.get_by_role("article", name="Tapti Mills")
    expect(row).to_contain_text("Nothing for 90 days")
    wait_for_rest(page)
    row.get_by_role("link", name="Open the case").click()
    wait_for_rest(page)
    play = page.get_by_role("region", name="The play", exact=True)
    came, left = (page.get_by_role("group", name=f"Why they {side}", exact=True) for side in ("came", "left"))
    audit(page)
    came.get_by_role("textbox").fill("They came for quality, not price")
    came.get_by_role("button", name="Note it").click()
    expect(play.get_by_role("heading", name="Proof of quality")).to_be_visible()
    wait_for_rest(page)
    came.get_by_role("button", name="That is right").click()
    expect(came).to_contain_text("Confirmed")
    wait_for_rest(page)
    left.get_by_text("Say why they left").click()
    left.get_by_role("textbox").fill("Now buying from a competitor who gives 90 days")
    left.get_by_role("button", name="Note it").click()
    expect(play.get_by_role("heading", name="A talk about credit terms")).to_be_visible()
    expect(page.locator("#steps")).to_contain_text("Memories recalled")
    wait_for_rest(page)
    page.get_by_role("navigation").get_by_role("link", name="Keep").click()
    expect(row.locator(".remembered")).to_contain_text("Memory changed this: figures alone pick")
    wait_for_rest(page)
    row.get_by_role("link", name="Open the case").click()
    wait_for_rest(page)
    play.get_by_role("button", name="Accept").click()
    play.get_by_role("link", name="Call or write").click()
    play.get_by_label("WhatsApp").check()
    play.get_by_label("Phone number").fill("+91 98765 43210")
    play.get_by_role("button", name="Approve").click()
    expect(play.get_by_role("link", name="Open WhatsApp")).to_be_visible()
    audit(page)
    play.get_by_role("button", name="Yes, it was sent").click()
    expect(page.get_by_text("Waiting for an order")).to_be_visible()

    page.get_by_role("link", name="Record the outcome now").click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("They ordered again on")).to_be_visible()
    page.goto(f"{stack.url}/t/keeper/reports/scoreboard/")
    expect(page.locator("#keep")).to_contain_text("1 of 1 came back · Too few cases to tell")
    audit(page)
