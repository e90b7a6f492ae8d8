"""The ledger's reports, laid out for Excel."""

from collections.abc import Iterable
from datetime import date

from ledger.exporting.workbooks import Amount, Row, Sheet
from ledger.models import Party
from ledger.queries.balances import AGEING_COLUMNS
from ledger.queries.statements import Statement
from ledger.wording import format_day
from tenants.models import Tenant

AGEING_TITLES = dict(
    zip(
        AGEING_COLUMNS,
        ["Not due", "1-30 days", "31-60 days", "61-90 days", "Over 90 days", "Unapplied", "Total"],
        strict=True,
    )
)
MONEY_WIDTH = 17  # A thousand crore, with its commas and paise.


def ageing_sheet(
    firm: Tenant, as_of: date, rows: Iterable[tuple[Party, str, dict[str, int]]], totals: dict[str, dict[str, int]]
) -> Sheet:
    def cells(name: str, currency: str, line: dict[str, int]) -> Row:
        return [name, currency, *(Amount(line[column], currency) for column in AGEING_COLUMNS)]

    return Sheet(
        name="Ageing",
        title=f"{firm}: ageing by days past the due date, at the end of {format_day(as_of, firm.locale)}",
        columns={"Customer": 40, "Currency": 10} | dict.fromkeys(AGEING_TITLES.values(), MONEY_WIDTH),
        rows=[cells(party.name, currency, line) for party, currency, line in rows],
        totals=[cells("Total", currency, line) for currency, line in totals.items()],
    )


def statement_sheets(firm: Tenant, statement: Statement) -> list[Sheet]:
    about = f"{statement.customer} with {firm}, at the end of {format_day(statement.as_of, firm.locale)}"
    money = {"Currency": 10, "Amount": MONEY_WIDTH}
    open_items = Sheet(
        name="Statement",
        title=f"Statement of {about}",
        columns={"Type": 14, "Reference": 24, "Date": 14, "Due date": 14, "Days overdue": 14} | money,
        rows=[
            [
                *(line.kind, line.reference, line.day, line.due_date, line.days_overdue or None),
                *(currency, Amount(line.amount, currency)),
            ]
            for currency, lines in statement.lines.items()
            for line in lines
        ],
        totals=[
            ["Balance", None, None, None, None, currency, Amount(balance, currency)]
            for currency, balance in statement.balances.items()
        ],
    )
    payments = Sheet(
        name="Recent payments",
        title=f"Recent payments of {about}",
        columns={"Reference": 24, "Date": 14} | money,
        rows=[
            [paid.reference, paid.day, paid.currency, Amount(paid.amount, paid.currency)] for paid in statement.payments
        ],
    )
    return [open_items, payments]
