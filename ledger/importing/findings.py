from collections import defaultdict

from ledger.importing.errors import BadFile, name_rows


class Findings:
    """What is wrong or doubtful in one file, gathered so that its owner hears about all of it at once."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._problems: list[tuple[int, str]] = []
        self._warnings: defaultdict[str, list[int]] = defaultdict(list)

    def refuse(self, row: int, problem: str) -> None:
        self._problems.append((row, problem))

    def warn(self, warning: str, row: int | None = None) -> None:
        """The same warning about many rows is given once, and names them."""
        rows = self._warnings[warning]
        if row is not None:
            rows.append(row)

    def raise_problems(self) -> None:
        if self._problems:
            raise BadFile(self.name, [problem for _, problem in sorted(self._problems)])

    def warnings(self) -> list[str]:
        return [f"{name_rows(rows)}: {warning}" if rows else warning for warning, rows in self._warnings.items()]
