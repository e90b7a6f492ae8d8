from collections.abc import Sequence
from dataclasses import dataclass

from tenants.errors import MunshiError

# Enough to show each kind of fault, and few enough to read.
MAX_PROBLEMS = 20
MAX_QUOTED_LENGTH = 60
MAX_ROWS_NAMED = 5


class BadFile(MunshiError):  # noqa: N818
    """Nothing in the file may be loaded. Each of `problems` is a sentence for the person who will correct it."""

    def __init__(self, name: str, problems: Sequence[str]) -> None:
        super().__init__(name, problems)
        self.name = name
        self.problems = list(problems[:MAX_PROBLEMS])
        if len(problems) > MAX_PROBLEMS:
            self.problems.append(f"And {len(problems) - MAX_PROBLEMS:,} more.")

    def __str__(self) -> str:
        separator = " " if len(self.problems) == 1 else "\n  "
        return separator.join([f"{self.name}:", *self.problems])


class AmbiguousDates(BadFile):
    """No date in the file shows whether the day or the month comes first. `example` is one that reads both ways."""

    def __init__(self, name: str, problems: Sequence[str], example: str) -> None:
        super().__init__(name, problems)
        self.args = (name, problems, example)
        self.example = example


@dataclass(frozen=True, slots=True)
class Outline:
    """What a person needs to see of a table in order to say what its columns hold."""

    signature: str  # 32 characters, the same for every file with these headings in any order or letter case.
    headings: list[str]  # None is blank or repeated.
    rows: list[list[str]]  # The first few, with a cell for each heading.
    guesses: dict[str, str]  # From a field to the heading that seems to hold it.


class UnknownLayout(BadFile):
    """It has headings that could not be understood. Read it again with a mapping for `outline.signature`."""

    def __init__(self, name: str, problems: Sequence[str], outline: Outline) -> None:
        super().__init__(name, problems)
        self.args = (name, problems, outline)
        self.outline = outline


class BadValueError(ValueError):
    """Its message completes a sentence that begins with the value, such as "is not a date"."""


def quote(value: object) -> str:
    """A file's own text, made short and safe to print."""
    text = "".join(character if character.isprintable() else " " for character in str(value)[: MAX_QUOTED_LENGTH + 1])
    return f'"{text}"' if len(text) <= MAX_QUOTED_LENGTH else f'"{text[:MAX_QUOTED_LENGTH]}..."'


def name_rows(rows: Sequence[int]) -> str:
    """Such as "Row 4", "Rows 4 and 9" or "Rows 1, 2, 3, 4, 5 and 20 more"."""
    names = [str(row) for row in sorted(rows)[:MAX_ROWS_NAMED]]
    if len(rows) > MAX_ROWS_NAMED:
        names.append(f"{len(rows) - MAX_ROWS_NAMED:,} more")
    return f"Row {names[0]}" if len(names) == 1 else f"Rows {', '.join(names[:-1])} and {names[-1]}"
