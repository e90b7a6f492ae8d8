"""Scores the reply reader on the invented, model-labelled replies beside this file.

    python -m benchmarks.replies.measure [--faults] [FILE ...]

A line of a set is `KIND [DATE] [AMOUNT] [REASON] | TEXT`, and `received DATE` dates the lines below it.
"""

import argparse
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from pathlib import Path

from decisions.language.replies.reading import Kind, Reading, Reason
from decisions.language.replies.rules import read_reply


def read_label(label: str) -> Reading:
    kind, *details = label.split()
    reason = Reason(details.pop()) if details and details[-1][0].isalpha() else None
    day = date.fromisoformat(details.pop(0)) if details else None
    return Reading(Kind(kind), day, Decimal(details[0]) if details else None, reason)


def read_set(path: Path) -> Iterator[tuple[str, date, Reading]]:
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("received "):
            received = date.fromisoformat(line.removeprefix("received "))
        elif not line.startswith("#"):
            label, _, text = line.partition(" | ")
            yield text.replace("\\n", "\n"), received, read_label(label)


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)} ({sum(outcomes) / max(len(outcomes), 1):.0%})"


def describe(reading: Reading) -> str:
    return " ".join(str(part) for part in vars(reading).values() if part)


def measure(path: Path, *, faults: bool) -> None:
    results = [(text, label, read_reply(text, received)) for text, received, label in read_set(path)]
    pairs = [(label, read) for _, label, read in results]
    promises = [(label, read) for label, read in pairs if label.kind is Kind.PROMISE]
    figures = {
        "kind": [label.kind is read.kind for label, read in pairs],
        "date": [label.date == read.date for label, read in promises],
        "amount": [label.amount == read.amount for label, read in promises if label.amount or read.amount],
        "false promises": [read.kind is Kind.PROMISE for label, read in pairs if label.kind is not Kind.PROMISE],
        "reason": [label.reason is read.reason for label, read in pairs if label.reason or read.reason],
    }
    print(f"{path.name}:", ", ".join(f"{name} {share(outcomes)}" for name, outcomes in figures.items()))
    for text, label, read in results:
        if faults and label != read:
            print(f"  {text!r}: {describe(read)}, not {describe(label)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(Path(__file__).parent.glob("set-*.txt")))
    parser.add_argument("--faults", action="store_true", help="list the replies that were misread")
    arguments = parser.parse_args()
    for file in arguments.files:
        measure(file, faults=arguments.faults)
