"""Adds a statement's lines, each once however many statements have it."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal

from django.db import transaction

from ledger.changes import TidyingChange
from ledger.importing.errors import BadFile
from ledger.importing.options import Options
from ledger.importing.words import word_key
from ledger.intake.records import key_of
from ledger.models import BankLine, BankStatement
from ledger.sources.bank.decisions import BANK_LINES, announce_promises, enter_returns
from ledger.sources.bank.matching.narrations import references_in, sender_of, take_apart
from ledger.sources.bank.queries import RETURNED_WITHIN
from ledger.sources.bank.reading import read_statements
from ledger.sources.bank.reading.records import Line, Statement
from tenants.changes import record_change
from tenants.context import current_tenant, lock
from tenants.errors import MunshiError

SHORTEST_UTR = 12


@transaction.atomic
def add_statements(*, name: str, content: bytes, answers: Mapping[str, str] | None = None) -> tuple[int, list[str]]:
    """Store a file's new lines, and return their number and any warnings.

    Nothing reaches the ledger yet, except the return of a cheque that is already matched.
    """
    firm, name = current_tenant(), "".join(filter(str.isprintable, name))[-200:]
    order = "mdy" if firm.writes_month_first else "dmy"
    statements = read_statements(content, name, Options(firm.currency, answers=answers or {}), usual_order=order)
    if late := next((line for statement in statements for line in statement.lines if line.day > firm.today()), None):
        raise BadFile(name, [f"Row {late.row} is dated {late.day.day} {late.day:%B %Y}, which has not come yet."])
    lock(BANK_LINES)
    added = {line for statement in statements for line in _add(statement, name)}
    _pair_returns(added)
    announce_promises(enter_returns())
    return len(added), list(dict.fromkeys(warning for statement in statements for warning in statement.warnings))


def _add(statement: Statement, name: str) -> list[BankLine]:
    firm = current_tenant()
    # A statement downloaded today may lack what comes later in the day.
    complete_to = None if statement.warnings else min(statement.last_day, firm.today() - timedelta(days=1))
    facts = {"account": statement.account, "first_day": statement.first_day, "complete_to": complete_to}
    lines = _new_lines(statement)
    if not lines and BankStatement.objects.filter(**facts).exists():
        return []
    stored = BankStatement.objects.create(
        file_name=name,
        format=statement.format,
        last_day=min(statement.last_day, firm.today()),
        opening_key=_balance_key(statement.opening),
        closing_key=_balance_key(statement.closing),
        **facts,
    )
    added = BankLine.objects.bulk_create(
        BankLine(
            statement=stored,
            date=line.day,
            amount=line.amount,
            currency=line.currency,
            narration=line.narration,
            reference=line.reference,
            is_return=line.is_return,
            key=_key_of(line),
            senders=[] if line.is_return else sender_of(take_apart(line.narration), firm.name).keys,
        )
        for line in lines
    )
    record_change(TidyingChange.STATEMENT_ADDED, stored, lines=len(lines))
    return added


def _balance_key(balance: Decimal | None) -> int | None:
    return None if balance is None else key_of(current_tenant().uid, f"{balance:.3f}")


def _key_of(line: Line) -> int:
    """Return a digest of a line's words, by which its copy in another statement is known.

    The running balance is left out, since an entry dated earlier shifts it.
    """
    return key_of(current_tenant().uid, word_key(line.narration), line.reference.lstrip("0"))


def _new_lines(statement: Statement) -> list[Line]:
    """Return the lines that are not yet stored. They are paired off one to one, so two that look alike both stay.

    A line is its stored copy if their words agree. Failing that, a cheque's number shows it, or a UTR even if the
    account's number is written otherwise. Last, so does another format, which words every line in its own way.
    """
    stored = BankLine.objects.filter(date__range=(statement.first_day, statement.last_day)).select_related("statement")
    copies: defaultdict[tuple[object, ...], list[BankLine]] = defaultdict(list)
    for saved in stored:
        copies[saved.date, saved.amount, saved.currency, saved.is_return].append(saved)

    def may_be_of_account(copy: BankLine) -> bool:
        return not statement.account or copy.statement.account in (statement.account, "")

    def is_same(line: Line, copy: BankLine) -> bool:
        return copy.key == _key_of(line) and may_be_of_account(copy)

    def has_same_reference(line: Line, copy: BankLine) -> bool:
        ours, theirs = _references(line), _references(copy)
        return bool(_utrs(line) & theirs) or (may_be_of_account(copy) and bool(ours) and ours == theirs)

    def is_reworded(line: Line, copy: BankLine) -> bool:
        # One format may cut a UTR short, or run it into the next word.
        overlap = any(ours in theirs or theirs in ours for ours in _references(line) for theirs in _references(copy))
        are_apart = not overlap and set(map(_shape, _utrs(line))) & set(map(_shape, _utrs(copy)))
        return may_be_of_account(copy) and copy.statement.format != statement.format and not are_apart

    lines = statement.lines
    for is_copy in (is_same, has_same_reference, is_reworded):
        left = []
        for line in lines:
            alike = copies[line.day, line.amount, line.currency, line.is_return]
            if copy := next((saved for saved in alike if is_copy(line, saved)), None):
                alike.remove(copy)
            else:
                left.append(line)
        lines = left
    return lines


def _references(line: Line | BankLine) -> set[str]:
    return references_in(f"{line.narration} {line.reference}")


def _utrs(line: Line | BankLine) -> set[str]:
    return {reference for reference in references_in(line.narration) if len(reference) >= SHORTEST_UTR}


def _shape(reference: str) -> tuple[bool, ...]:
    """Return where a reference has digits. Two of different shapes, such as an IBAN and a UTR, cannot be compared."""
    return tuple(map(str.isdecimal, reference))


def _pair_returns(added: set[BankLine]) -> None:
    """Pair each return with its deposit, by the cheque's number and its amount.

    One of the two must be among the lines just `added`, so that a pair which a person has undone stays apart.
    """
    for line in BankLine.objects.filter(is_return=True, returns=None, state=BankLine.State.WAITING).order_by("date"):
        deposits = BankLine.objects.filter(
            is_return=False, returned_by=None, amount=line.amount, currency=line.currency
        )
        # A bank may drop the zeros that a number starts with.
        numbers = _references(line) | {number for number, _ in take_apart(line.narration).numbers}
        recent = deposits.filter(date__range=(line.date - RETURNED_WITHIN, line.date)).order_by("date", "pk")
        unseen = (credit for credit in recent if line in added or credit in added)
        if deposit := next((credit for credit in unseen if _references(credit) & numbers), None):
            line.returns = deposit
            line.save(update_fields=["returns"])


@transaction.atomic
def remove_statement(*, statement: BankStatement) -> None:
    """Delete a statement and its lines. A later statement may share its lines, so only the latest can go."""
    lock(BANK_LINES)
    if BankStatement.objects.filter(pk__gt=statement.pk).exists():
        raise MunshiError("Only the latest statement can be removed.")
    if statement.lines.filter(state=BankLine.State.MATCHED).exists():
        raise MunshiError("Some of its lines have been matched. Undo those first.")
    record_change(TidyingChange.STATEMENT_REMOVED, statement)
    statement.delete()
    announce_promises(set())
