"""Scores the reply reader on the invented, model-labelled replies beside this file.

    python -m benchmarks.replies.measure [--faults] [FILE ...]

A line of a set is `KIND [DATE] [AMOUNT] [REASON] | TEXT`, and `received DATE` dates the lines below it. In a
`points-` set the label is `KIND [DATE] [AMOUNT]` for each point, joined by `;`, or `none`, and `owed AMOUNT` applies
to the lines below it. An `email-` set is labelled with kinds and dates only.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from decisions.language.replies.reading import Kind, Reading
from decisions.language.replies.rules import read_reply
from decisions.language.replies.summaries import public_points


class Label(NamedTuple):
    kind: str
    day: date | None = None
    amount: Decimal | None = None
    reason: str | None = None

    def __str__(self) -> str:
        return " ".join(str(part) for part in self if part)


def read_label(label: str) -> Label:
    kind, *details = label.split()
    reason = details.pop() if details and details[-1][0].isalpha() else None
    day = date.fromisoformat(details.pop(0)) if details and "-" in details[0] else None
    return Label(kind, day, Decimal(details[0]) if details else None, reason)


def read_set(path: Path) -> Iterator[tuple[str, str, Reading, Decimal | None]]:
    """Yield each reply's text, label and reading, and what was owed."""
    owed = None
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("received "):
            received = date.fromisoformat(line.removeprefix("received "))
        elif line.startswith("owed "):
            owed = Decimal(line.removeprefix("owed "))
        elif not line.startswith("#"):
            label, _, text = line.replace("\\n", "\n").partition(" | ")
            yield text, label, read_reply(text, received, owed), owed


def report(path: Path, figures: dict[str, list[bool]], faults: list[str]) -> None:
    shares = (f"{name} {sum(hits)}/{len(hits)} ({sum(hits) / len(hits):.0%})" for name, hits in figures.items() if hits)
    print(f"{path.name}:", ", ".join(shares), *(f"\n  {fault}" for fault in faults))


def measure_kinds(path: Path, *, faults: bool) -> None:
    has_reasons = not path.name.startswith("email-")
    results = [
        (text, read_label(label), Label(read.kind, read.date, read.amount, read.reason if has_reasons else None))
        for text, label, read, _ in read_set(path)
    ]
    pairs = [(label, read) for _, label, read in results]
    promises = [(label, read) for label, read in pairs if label.kind == Kind.PROMISE]
    figures = {
        "kind": [label.kind == read.kind for label, read in pairs],
        "disputes": [label.kind == read.kind for label, read in pairs if label.kind == Kind.DISPUTE],
        "date": [label.day == read.day for label, read in promises],
        "amount": [label.amount == read.amount for label, read in promises if label.amount or read.amount],
        "false promises": [read.kind == Kind.PROMISE for label, read in pairs if label.kind != Kind.PROMISE],
        "reason": [label.reason == read.reason for label, read in pairs if label.reason or read.reason],
    }
    wrong = [f"{text!r}: {read}, not {label}" for text, label, read in results if label != read]
    report(path, figures, wrong if faults else [])


def measure_points(path: Path, *, faults: bool) -> None:
    """A promise or an opt-out that was not made is harmful. One that was missed is only wrong."""
    right, harmful, wrong = [], [], []
    for text, label, reading, owed in read_set(path):
        wanted = Counter(read_label(each) for each in label.split(";") if each != "none")
        found = Counter(
            Label(
                each.kind, each.date if each.kind == "promise" else None, None if each.amount == owed else each.amount
            )
            for each in public_points(reading)
        )
        right.append(found == wanted)
        harmful.append(any(each.kind in ("promise", "stop") for each in found - wanted))
        if found != wanted:
            wrong.append(f"{text!r}: {'; '.join(map(str, found.elements())) or 'none'}, not {label}")
    report(path, {"wholly right": right, "harmful": harmful}, wrong if faults else [])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(Path(__file__).parent.glob("*.txt")))
    parser.add_argument("--faults", action="store_true", help="list the replies that were misread")
    arguments = parser.parse_args()
    for file in arguments.files:
        measure = measure_points if file.name.startswith("points-") else measure_kinds
        measure(file, faults=arguments.faults)
