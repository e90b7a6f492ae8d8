"""Times and scores the matching of invented bank statements: python -m benchmarks.bank"""

import csv
import io
import time
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product
from random import Random
from statistics import mean

from ledger.importing.options import Options
from ledger.importing.words import words_in
from ledger.sources.bank.matching import suggest
from ledger.sources.bank.matching.records import Bill, Lessons, Payer
from ledger.sources.bank.reading import read_statements

RUNS = 5  # The quickest is taken.
START = date(2026, 4, 1)
WORDS = (
    ("", "Shree", "New", "Om", "Jai", "Sri", "Royal", "United", "Modern"),
    (
        "Anand",
        "Girnar",
        "Ilango",
        "Seher",
        "Lohit",
        "Tamra",
        "Karoo",
        "Nilgiri",
        "Ojasvi",
        "Vaigai",
        "Zarina",
        "Chenab",
    ),
    ("Mills", "Alloys", "Foods", "Polymers", "Tools", "Agro", "Motors", "Cables", "Papers", "Pumps", "Dyes", "Glass"),
    ("Pvt Ltd", "& Sons", "LLP", "Traders", "& Co", "Industries"),
)
# For each bank: the narration of a transfer, of a UPI payment and of a cheque, and how much of a name it keeps.
BANKS = {
    "HDFC": (
        "NEFT CR-SBIN0001234-{name}-{note}-{utr}",
        "UPI-{name}-{vpa}-KKBK0004321-{rrn}-{note}",
        "CHQ DEP - CTS CLG1 - {cheque}",
        30,
    ),
    "ICICI": ("NEFT-{utr}-{name}-{note}", "UPI/{name}/{vpa}/{note}/AXIS BANK/{rrn}", "CLG/{cheque}/SBI", 20),
    "SBI": (
        "BY TRANSFER-NEFT*HDFC0001234*{utr}*{name}--",
        "BY TRANSFER-UPI/CR/{rrn}/{name}/HDFC/{vpa}/{note}",
        "BY CLEARING / CHEQUE {cheque}",
        16,
    ),
    "Axis": ("NEFT/{utr}/{name}/HDFC BANK/{note}", "UPI/P2A/{rrn}/{name}/{note}", "CLG/{cheque}/HDFC", 12),
    "Kotak": ("NEFT {utr} {name}", "UPI/{name}/{rrn}/{note}", "BY CLG INST {cheque}/01-04-26/SBI/PUNE", 24),
}


@dataclass
class Trial:
    payers: list[Payer]
    statement: bytes
    truth: list[tuple[int | None, list[int]]]  # For each credit: the payer, and the amounts of the bills that it pays.


def invent(bills: int, credits: int, bank: str, *, customers: int = 0) -> Trial:
    """A tenth of the payments are cheques, a seventh are less tax, a twelfth are in part, and a tenth pay two bills."""
    random = Random(bills)
    names = [" ".join(filter(None, words)) for words in product(*WORDS)]
    payers = [Payer(pk, [name]) for pk, name in enumerate(random.sample(names, customers or bills // 5), 1)]
    for pk in range(bills):
        issued, amount = START - timedelta(60 * (bills - pk) // bills), round(random.lognormvariate(10, 1)) * 118
        random.choice(payers).bills.append(Bill(pk, f"AS/26-27/{pk:04}", issued, issued + timedelta(30), "INR", amount))
    unpaid = {payer.id: list(payer.bills) for payer in payers}
    rows, truth, balance = [], [], 0
    for place in range(credits):
        payer = random.choice([each for each in random.sample(payers, min(50, len(payers))) if unpaid[each.id]])
        theirs, shape = unpaid[payer.id], random.random()
        paid = [theirs.pop(0 if shape < 0.7 else -1) for _ in range(min(len(theirs), 2 if shape < 0.1 else 1))]
        amount, how = sum(bill.open for bill in paid), random.random()
        if how < 0.14:
            amount -= round(amount / 1.18 * random.choice([0.001, 0.02]), -2)  # type: ignore[assignment]
        elif how < 0.22 and 0.1 <= shape < 0.7:
            amount = max(int(round(amount / 2, -5)), 50_000)
        narration, answer = narrate(random, bank, payer, paid[0]), (payer.id, sorted(bill.open for bill in paid))
        if random.random() < 0.05:
            stranger = Payer(0, [f"{random.choice(WORDS[1])} Finance"])
            narration, answer, amount = narrate(random, bank, stranger, None), (0, []), random.randrange(10**5, 10**7)
        balance += int(amount)
        rows.append(
            [f"{START + timedelta(30 * place // credits):%d/%m/%Y}", narration, "", amount / 100, balance / 100]
        )
        truth.append((answer[0] or None, answer[1]))
    text = io.StringIO()
    csv.writer(text).writerows([["Txn Date", "Description", "Debit", "Credit", "Balance"], *rows])
    return Trial(payers, text.getvalue().encode(), truth)


def narrate(random: Random, bank: str, payer: Payer, bill: Bill | None) -> str:
    *forms, kept = BANKS[bank]
    return str(random.choices(forms, (6, 3, 1))[0]).format(
        name=payer.names[0].upper()[: int(kept)],
        note=f"INV {bill.id}" if bill and random.random() < 0.3 else "PAYMENT",
        vpa=f"9{payer.id:09}@ybl",
        utr=f"N{random.randrange(10**15):015}",
        rrn=random.randrange(10**11, 10**12),
        cheque=random.randrange(10**5, 10**6),
    )


def run(trial: Trial) -> tuple[float, str]:
    """Return the seconds of processor time that reading and matching took, and the scores."""
    amounts = {bill.id: bill.open for payer in trial.payers for bill in payer.bills}
    words_in.cache_clear()  # Or a small statement, which fits in it, would be quicker the second time.
    started = time.process_time()
    (statement,) = read_statements(trial.statement, "statement", Options("INR"))
    choices = [each.sure for each in suggest(statement.lines, trial.payers, Lessons())]
    seconds = time.process_time() - started
    named = [(choice, answer) for choice, answer in zip(choices, trial.truth, strict=True) if choice and choice.payer]
    right = [(choice, bills) for choice, (payer, bills) in named if choice.payer == payer]
    whole = sum(sorted(amounts[share.bill] for share in choice.shares) == bills for choice, bills in right)
    payments = sum(payer is not None for payer, _ in trial.truth)
    found = f"{len(right) / payments:.1%} found, {whole / payments:.1%} with their bills"
    return seconds, f"{len(right) / len(named):.1%} right, {found}"


def main() -> None:
    for bank in BANKS:
        print(f"{bank}, 500 credits and 1,000 bills: {run(invent(1000, 500, bank))[1]}")
    smalls, larges = [], []
    for _ in range(RUNS):  # Ten small ones last as long as the large, so that a busy machine slows both alike.
        smalls.append(mean(run(invent(1000, 500, "HDFC"))[0] for _ in range(10)))
        larges.append(run(invent(10_000, 5000, "HDFC")))
    small, (large, scores) = min(smalls), min(larges)
    print(
        f"5,000 credits and 10,000 bills: {large:.2f} s, which is {large / small:.1f} times a tenth of both. {scores}"
    )
    seconds, scores = run(invent(500, 250, "HDFC", customers=1))
    print(
        f"250 credits of one customer with 500 bills: {seconds / 250 / (small / 500):.1f} times as long each. {scores}"
    )


if __name__ == "__main__":
    main()
