"""Decides whether the opening balances in a Day Book's masters count.

They are what was owed when the books began, so without every voucher since then they may long have been paid.
"""

from datetime import date, timedelta

from ledger.importing.findings import Findings
from ledger.importing.options import OPENINGS, Options
from ledger.importing.tally.vouchers import Voucher

APRIL = 4  # When Tally begins a company's books, unless it is told otherwise.
FIRST_DAYS = timedelta(days=10)  # A year's first voucher is made within these.
LAST_MONTHS = timedelta(days=120)  # When books begin, some bill that is still open is no older than this.
CHOICES = {
    "count": "Yes, so count the opening balances",
    "skip": "No, so leave them out. I will load the outstanding bills instead",
}


def eve_of_the_year(vouchers: list[Voucher]) -> date | None:
    """Return the 31 March before the first voucher, so that a year's exports all give opening balances one day."""
    first = min((voucher.date for voucher in vouchers), default=None)
    return first and date(first.year - (first.month < APRIL), APRIL, 1) - timedelta(1)


def count_openings(openings: list[Voucher], vouchers: list[Voucher], findings: Findings, options: Options) -> bool:
    """Say whether to count them. Unless the firm has them already, or the file starts where they stop, ask."""
    if findings.answers.get(OPENINGS) not in CHOICES:
        if _starts_with_the_books(openings, vouchers) or options.has_loaded([each.id for each in openings]):
            return True
        if options.known_roles is None:
            findings.warn("The opening balances may since have been paid. An import asks whether to count them.")
            return True
    question = (
        "The masters give what was owed when your books in Tally began. "
        "With this file, will Munshi have every voucher since that day?"
    )
    return findings.ask(OPENINGS, question, CHOICES) == "count"


def _starts_with_the_books(openings: list[Voucher], vouchers: list[Voucher]) -> bool:
    """Say whether the vouchers start with a financial year, and the opening bills run up to about that day."""
    dated = [each.date for each in openings if each.postings[0].shares]
    if not (dated and (eve := eve_of_the_year(vouchers))):
        return False
    return min(voucher.date for voucher in vouchers) - eve <= FIRST_DAYS and eve - LAST_MONTHS <= max(dated) <= eve
