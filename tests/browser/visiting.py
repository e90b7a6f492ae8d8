from playwright.sync_api import expect

from tests.support.commands import PATIENCE_SECONDS

PHONE = {"width": 360, "height": 740}
PASSWORD = "a long enough phrase"

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


def start_firm(page, stack, slug, *options):
    """As a newcomer does: create a firm, and follow the link that sets its owner's password."""
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    link = stack.run("tenant", "create", slug, "--owner", f"{slug}@example.com", *options).stdout.strip()
    page.goto(link)
    page.fill("[name=password1]", PASSWORD)
    page.fill("[name=password2]", PASSWORD)
    page.get_by_role("button", name="Set password").click()
    page.goto(f"{stack.url}/t/{slug}/collect/")


def import_csv(page, text, *, books_date=None):
    page.get_by_role("link", name="Import", exact=True).click()
    page.set_input_files("[name=file]", {"name": "invoices.csv", "mimeType": "text/csv", "buffer": text.encode()})
    page.get_by_role("button", name="Preview").click()
    if books_date:
        page.fill("[name=books_date]", str(books_date))
    page.get_by_role("button", name="Load this file").click()
    expect(page.get_by_text("Loaded, complete up to")).to_be_visible()


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
