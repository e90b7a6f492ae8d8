"""What every page must pass: axe's WCAG 2.2 AA rules, in light and dark, and no sideways scroll on a phone."""

from contextlib import suppress

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Error

from tests.support.commands import wait_for

PHONE = {"width": 360, "height": 740}
DESK = {"width": 1280, "height": 800}
WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
OF_COLOUR_OR_SIZE = ["color-contrast", "link-in-text-block", "target-size"]
LOOKS = (("light", PHONE, WCAG_AA), ("dark", DESK, OF_COLOUR_OR_SIZE))
# The rest of a long list repeats the markup of its start, and axe takes seconds over it.
REPEATS = ["article:nth-of-type(n + 4)", "li:nth-child(n + 7)", "tr:nth-child(n + 7)", "option:nth-child(n + 7)"]
# A page that follows a job replaces itself when the job ends.
IS_AT_REST = """document.readyState == "complete"
    && !document.querySelector("[hx-trigger^=every], [hx-trigger*=load], .htmx-request, .htmx-settling")"""
FIND_VIOLATIONS = """async ([exclude, runOnly]) => {
    const { violations } = await axe.run({ exclude }, { runOnly, resultTypes: ["violations"], preload: false });
    return violations.flatMap(({ id, nodes }) => nodes.map((at) => `${id} at ${at.target}: ${at.failureSummary}`));
}"""
FIND_CLIPPED_MENUS = """[...document.querySelectorAll(".menu")].flatMap((menu) => {
    const wasOpen = menu.open;
    menu.open = true;
    const { left, right } = menu.lastElementChild.getBoundingClientRect();
    menu.open = wasOpen;
    return left < 0 || right > innerWidth ? [`a menu opens off the screen: ${menu.innerText}`] : [];
})"""


def wait_for_rest(page):
    def is_at_rest():
        with suppress(Error):  # It was replaced while being asked.
            return page.evaluate(IS_AT_REST)

    wait_for(is_at_rest, f"the jobs behind {page.url}")


def misfits(page):
    found = page.evaluate(FIND_CLIPPED_MENUS)
    return [*found, "sideways scroll"] if page.evaluate("document.documentElement.scrollWidth > innerWidth") else found


def faults(page):
    """Those of the page as it stands, with whatever is open or typed on it. This takes a second or two."""
    wait_for_rest(page)
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {Axe().axe_script} }}")
    found, size = [], page.viewport_size
    for scheme, viewport, rules in LOOKS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(viewport)
        seen = page.evaluate(FIND_VIOLATIONS, [REPEATS, rules]) + misfits(page)
        found += [f"{page.url}, {scheme}, {viewport['width']} px: {each}" for each in seen]
    page.set_viewport_size(size)
    return found


def audit(page):
    found = faults(page)
    assert not found, "\n".join(found)
