from dataclasses import dataclass

from ledger.wording import counted
from tenants.errors import MunshiError


@dataclass(frozen=True)
class Problem:
    item: str | None  # Such as "invoices[3]". None for the batch as a whole.
    external_id: str | None
    field: str | None
    message: str


class BadBatchError(MunshiError):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(f"The batch has {counted(len(problems), 'problem')}, so none of it was saved.")
        self.problems = problems


class ControlError(BadBatchError):
    """The ledger does not hold what the source says that it has sent."""


class LargeBatchError(MunshiError):
    pass


class BadFieldError(Exception):
    """Ends the work on one item."""

    def __init__(self, field: str, message: str) -> None:
        self.field, self.message = field, message
