"""This module writes a customer's reminder from a template."""

import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from importlib.resources import files
from typing import Any

from decisions.collect.advice.answers import Tone
from decisions.collect.advice.asking import asks, missed_instalments, to_chase
from decisions.collect.advice.inputs import Account, Firm
from decisions.collect.advice.lapsed_holds import lapsed_dispute, unseen_payment
from decisions.collect.advice.placeholders import fill
from ledger.money import format_money
from ledger.rules.contacts import contact_for
from ledger.rules.promises import MISSED, Verdict
from ledger.wording import format_day

_TEMPLATES = tomllib.loads((files("decisions.collect") / "data/drafts.toml").read_text("utf-8"))
UPCOMING = "upcoming"  # In place of a tone, where nothing is overdue.
MOST_LINES = 12  # About what a phone shows at once. Further invoices are summed in one line.


def addressee(account: Account, channel: str, tone: Tone) -> str:
    """Return the name of the contact to write to, if we know their role. Otherwise the firm itself is greeted.

    A person may send the draft by any channel, so nobody is named if another would reach a different contact.
    """
    contact = contact_for(account.contacts, channel, tone)
    reached = (contact_for(account.contacts, way, tone) for way in ("email", "whatsapp"))
    names = {other.name for other in reached if other and other.role}
    return contact.name if contact and contact.role and len(names) == 1 else ""


def usual_body(language: str, occasion: str) -> str:
    """Return Munshi's own template for a tone, or for `UPCOMING`."""
    say = _TEMPLATES[language]
    request = f"{say[occasion]['request']} {say['already_paid']}"
    return "\n\n".join([say["greeting"], say[occasion]["opening"], "{bills}", request, say["signature"]])


def write_draft(account: Account, firm: Firm, tone: Tone, *, to: str = "") -> str:
    """Write the customer's reminder, or return nothing if there is nothing to ask for."""
    say = _TEMPLATES[account.language]
    amounts = to_chase(account, firm)
    if not amounts:
        return ""
    paragraphs = []
    for currency, amount in amounts.items():
        lines = list(_lines(account, firm, currency, say))
        if len(lines) > 1:
            lines.append(say["total"].format(amount=firm.money(amount, currency)))
        paragraphs.append("\n".join(lines))
    paragraphs += _history(account, firm, say)
    kind = account.language, occasion_of(account, firm, tone)
    template = firm.wordings[kind].body if kind in firm.wordings else usual_body(*kind)
    return fill(template, _names(account, firm, to) | {"bills": "\n\n".join(paragraphs)})


def own_subject(account: Account, firm: Firm, tone: Tone) -> str:
    """Return the subject from the firm's own template, or nothing if it has none for this reminder."""
    wording = firm.wordings.get((account.language, occasion_of(account, firm, tone))) if firm.wordings else None
    return " ".join(fill(wording.subject, _names(account, firm, "")).split()) if wording else ""


def occasion_of(account: Account, firm: Firm, tone: Tone) -> str:
    asked = [ask.item for ask in asks(account, firm) if ask.amount]
    return tone if any(item.days_overdue(firm.as_of) > 0 for item in asked) else UPCOMING


def _names(account: Account, firm: Firm, to: str) -> dict[str, str]:
    total = " + ".join(firm.money(amount, currency) for currency, amount in to_chase(account, firm).items())
    return {"customer": to or account.name, "firm": firm.name, "total": total}


def write_answer(account: Account, firm: Firm, *, to: str = "") -> str:
    """Write the note that goes with what they asked for. It asks for nothing."""
    say = _TEMPLATES[account.language]
    greeting, signature = say["greeting"].format(customer=to or account.name), say["signature"].format(firm=firm.name)
    return f"{greeting}\n\n{say['answer']}\n\n{signature}"


def write_proposal(
    dues: Iterable[tuple[date, int]], currency: str, *, customer: str, firm: str, language: str, locale: str
) -> str:
    """Word an offer to take these amounts on these days."""
    say = _TEMPLATES[language]
    lines = (
        say["instalment"].format(amount=format_money(amount, currency, locale), day=format_day(day, locale))
        for day, amount in dues
    )
    greeting, signature = say["greeting"].format(customer=customer), say["signature"].format(firm=firm)
    return "\n\n".join([greeting, say["proposal"], "\n".join(lines), say["agree"], signature])


def _history(account: Account, firm: Firm, say: dict[str, Any]) -> Iterator[str]:
    """Yield a sentence for each thing that they have told us and that bears on what is being asked for."""
    asked = asks(account, firm)
    for promise in unmet_promises(account, firm):
        promised = firm.money(promise.terms.amount, promise.terms.currency)
        yield say["missed_promise"].format(amount=promised, day=firm.day(promise.terms.due_date))
    for part in ("disputed", "claimed", "deferred"):
        if any(getattr(ask, part) and firm.is_chaseable(ask.item) for ask in asked):
            yield say["leaves_out"][part]
    if dispute := lapsed_dispute(account, firm):
        yield say["lapsed_dispute"].format(day=firm.day(dispute.day))
    if told := unseen_payment(account, firm):
        yield say["unseen_cheque" if told.payable_on else "unseen_payment"].format(
            day=firm.day(told.payable_on or told.day)
        )


def unmet_promises(account: Account, firm: Firm) -> list[Verdict]:
    """Return the missed promises that were about what is being asked for."""
    latest = [promise for promise in account.promises[-1:] if _is_still_unmet(promise, account, firm)]
    return missed_instalments(account) or latest


def _is_still_unmet(promise: Verdict, account: Account, firm: Firm) -> bool:
    """Say whether a promise was missed, and some of what is being asked for was owed when it was made."""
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
        dated = "upcoming_line" if item.due_date > firm.as_of else "line"
        yield say["undated_line" if item.due_assumed else dated].format(
            number=item.number,
            issue_date=firm.day(item.issue_date),
            due_date=firm.day(item.due_date),
            amount=firm.money(item.open_amount, currency),
        )
    if rest := items[shown:]:
        yield say["more_lines"].format(count=len(rest), amount=firm.money(sum(i.open_amount for i in rest), currency))
    for credit in account.credits:
        if credit.currency == currency:
            name = "receipt_line" if credit.is_receipt else "credit_note_line"
            line = say[f"rest_of_{name}" if credit.is_part else name]
            number = credit.reference or f"({firm.day(credit.day)})"
            yield line.format(number=number, day=firm.day(credit.day), amount=firm.money(credit.amount, currency))
