"""One reminder for a customer, from a template."""

import tomllib
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from typing import Any

from decisions.collect.advice.answers import Tone
from decisions.collect.advice.asking import asks, to_chase
from decisions.collect.advice.inputs import Account, Firm
from ledger.promises import MISSED, Verdict

_TEMPLATES = tomllib.loads((files("decisions.collect") / "data/drafts.toml").read_text("utf-8"))
MOST_LINES = 12  # About what a phone shows at once. Further invoices are summed in one line.


def write_draft(account: Account, firm: Firm, tone: Tone) -> str:
    """Empty when there is nothing to ask for."""
    say = _TEMPLATES[account.language]
    amounts = to_chase(account, firm)
    if not amounts:
        return ""
    paragraphs = [say["greeting"].format(customer=account.name), say[tone]["opening"]]
    for currency, amount in amounts.items():
        lines = list(_lines(account, firm, currency, say))
        if len(lines) > 1:
            lines.append(say["total"].format(amount=firm.money(amount, currency)))
        paragraphs.append("\n".join(lines))
    if account.promises and _is_still_unmet(latest := account.promises[-1], account, firm):
        promised = firm.money(latest.terms.amount, latest.terms.currency)
        paragraphs.append(say["missed_promise"].format(amount=promised, day=firm.day(latest.terms.due_date)))
    paragraphs += [f"{say[tone]['request']} {say['already_paid']}", say["signature"].format(firm=firm.name)]
    return "\n\n".join(paragraphs)


def _is_still_unmet(promise: Verdict, account: Account, firm: Firm) -> bool:
    """It was missed, and some of what is being asked for was owed when it was made."""
    if promise.status not in MISSED or promise.paid_in_full_on:
        return False
    asked = (ask.item for ask in asks(account, firm) if ask.amount)
    return any(item.currency == promise.terms.currency and item.issue_date <= promise.terms.made_on for item in asked)


def _lines(account: Account, firm: Firm, currency: str, say: dict[str, Any]) -> Iterator[str]:
    items = [
        replace(ask.item, open_amount=ask.amount)
        for ask in asks(account, firm)
        if ask.amount and ask.item.currency == currency
    ]
    shown = len(items) if len(items) <= MOST_LINES else MOST_LINES - 1
    for item in items[:shown]:
        yield say["undated_line" if item.due_assumed else "line"].format(
            number=item.number,
            issue_date=firm.day(item.issue_date),
            due_date=firm.day(item.due_date),
            amount=firm.money(item.open_amount, currency),
        )
    if rest := items[shown:]:
        yield say["more_lines"].format(count=len(rest), amount=firm.money(sum(i.open_amount for i in rest), currency))
    for credit in account.credits:
        if credit.currency == currency:
            line = say["receipt_line" if credit.is_receipt else "credit_note_line"]
            number = credit.reference or f"({firm.day(credit.day)})"
            yield line.format(number=number, day=firm.day(credit.day), amount=firm.money(credit.amount, currency))
