"""Invented statements. A movement is its day, its narration and its amount, which is below zero for money out."""

import csv
import io
from datetime import date
from decimal import Decimal

from ledger.importing.options import Options
from ledger.sources.bank.reading import read_statements


def hdfc(*movements, title=("Account No :,XXXXXXXX0042",), balance=100_000):
    rows = [["Date", "Narration", "Chq./Ref.No.", "Value Dt", "Withdrawal Amt.", "Deposit Amt.", "Closing Balance"]]
    for day, narration, amount in movements:
        balance += Decimal(str(amount))
        sides = (-amount, "") if amount < 0 else ("", amount)
        rows.append([f"{day:%d/%m/%y}", narration, "000000", f"{day:%d/%m/%y}", *sides, balance])
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return "\n".join([*title, text.getvalue()]).encode()


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    (statement,) = read_statements(content, "statement", Options("INR"), **options)
    return statement


def credits(statement):
    return [(line.day, line.amount / 100 * (-1 if line.is_return else 1)) for line in statement.lines]


def june(day):
    return date(2026, 6, day)
