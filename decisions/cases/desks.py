"""A desk supplies this protocol, so that settling, scoring, merging, erasing, sending and the API name no desk.

A desk is an app with a `desk` module, in which a subclass of `Desk` is decorated with `register`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from django.http import HttpResponse
from django.shortcuts import redirect
from django_htmx.http import HttpResponseClientRefresh

from memory.playbook.rules import Subject
from memory.playbook.sections import SECTIONS, Section
from tenants.errors import MunshiError

if TYPE_CHECKING:
    from django.db.models import Model

    from decisions.models import Case, Decision, Outcome
    from decisions.sending.models import Message
    from ledger.models import Channel, Party
    from ledger.queries.balances import PartyIds
    from tenants.access import FirmRequest


class Ending(NamedTuple):
    """An ending is how the ledger says that a case ended. `result` is stored as JSON, in a shape of the desk's own."""

    day: date
    result: dict[str, Any]


@dataclass(frozen=True)
class Draft:
    """A draft is the message that a desk would send to a party."""

    desk: Desk
    party: Party
    decision: Decision
    channel: str
    subject: str
    body: str
    figures: str  # Stands for what the words rest on. If it changes, they must be approved again.
    tone: str = ""
    is_held: bool = False
    is_answer: bool = False  # It goes with something that they asked for.
    caution: str = ""  # Why the desk does not advise it, where a person may still choose to send it.


class NotNowError(MunshiError):
    """The case is in no state for what was asked."""


class FieldError(MunshiError):
    """One of the values that were sent is missing or wrong."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Sent(dict[str, Any]):
    """This holds the checked values of a choice or an outcome that came through the API."""

    def needed(self, name: str) -> Any:
        """Return the value, or refuse if it was left out."""
        if self.get(name) in (None, ""):
            raise FieldError(name, f"This is required for `{self['kind']}`.")
        return self[name]


Act = Callable[["Decision", Sent], object]
Kind = TypeVar("Kind", bound="type[Desk]")


class Desk(ABC):
    """A desk makes one kind of decision. It must supply `endings` and `score`, and every other method has a default."""

    name: ClassVar[str]  # Stored with each case.
    home: ClassVar[str]  # The name of its page's URL.
    position: ClassVar[int]  # Desks are listed, and locked, in this order.
    several_open: ClassVar[bool] = False  # Whether a party may have more than one open case.

    @property
    def label(self) -> str:
        return self.name.capitalize()

    def lock(self) -> None:  # noqa: B027
        """Keep the desk's own jobs from changing its cases until the transaction ends."""

    def waiting(self) -> int:
        """Count the cases that wait for a person, unless the desk has a list of the day for that."""
        return 0

    # The playbook: whom its rules are about, and what each can do. Where two conflict, the earlier effect wins.
    subject: ClassVar[Subject] = "customer"
    effects: ClassVar[Mapping[str, str]] = {}

    # Acting through the API: the action for each kind of choice, and for each kind of outcome.
    choices: ClassVar[Mapping[str, Act]] = {}
    outcomes: ClassVar[Mapping[str, Act]] = {}
    money_fields: ClassVar[Collection[str]] = ()  # Those of a stored decision that the API writes as decimals.

    # Settling.
    reopens: ClassVar[bool] = True  # Whether a case opens again when a correction takes its ending away.

    @abstractmethod
    def endings(self, today: date, parties: PartyIds) -> Mapping[Case, Ending | None]:
        """Say how each case that may have changed now ends, or None where it has not ended."""

    @abstractmethod
    def score(self, ended: Mapping[Case, Ending]) -> Iterable[Outcome]:
        """Return an unsaved outcome for each case. It is called only for endings that are news."""

    def settled(self, cases: Iterable[Case]) -> None:  # noqa: B027
        """Act on the cases whose outcome has just been written, replaced or withdrawn."""

    # The scoreboard.
    scoreboard: ClassVar[str] = "reports/errors_scored.html"  # It is given `desk`, and `score` from `results`.
    unit: ClassVar[str] = ""  # Of the errors in its outcomes.
    unit_explained: ClassVar[str] = ""

    def results(self) -> object:
        """Return the figures that the `scoreboard` template shows."""
        from decisions.reports.scoreboard import score_desk

        return score_desk(self.name)

    # Merging and erasing.
    weighs_several: ClassVar[bool] = False  # Whether a case compares parties, and so outlives the erasure of one.
    entrants: ClassVar[type[Model] | None] = None  # The model that enters a party in such a case.

    def giving_way(self, open_cases: list[Case], into: int) -> list[Case]:
        """Choose which of two merging parties' open cases to close.

        By default it is the merged party's, so that what is chosen from now on does not leave with them in an undo.
        """
        return [case for case in open_cases if case.party_id != into and not self.several_open]

    def merged(self, party_id: int) -> None:  # noqa: B027
        """Have the advice on the party that remains worked out again, if a change to a party does not."""

    def erase(self, parties: list[int]) -> None:  # noqa: B027
        """Clear what outlives the parties. Every other row that refers to them is deleted for the desk."""

    # Sending.
    offers_statement: ClassVar[bool] = False
    rests_on: ClassVar[str] = ""  # What a draft's `figures` stand for, to follow "The".
    stopped_if: ClassVar[str] = ""  # What stops a queued e-mail, to follow "It is stopped if".

    def cleared_draft(self, party_id: int, *, figures: str) -> Draft:
        """Return the draft if it may still go, or refuse. It is asked at approval, and at the moment of sending."""
        raise MunshiError(f"{self.label} sends no messages.")

    def renew_scheduled(self, message: Message) -> None:
        """Bring a scheduled e-mail's words and addresses up to date at the moment of sending, or refuse."""
        raise MunshiError(f"{self.label} has no schedule.")

    def news_since(self, message: Message) -> str:
        """Return what has come since an e-mail was approved that a person must see before it goes, or nothing."""
        return ""

    def record_contact(self, *, party: Party, decision: Decision, channel: Channel, note: str = "") -> None:
        """Record that they were reached. `decision` is what was approved, which today's may have moved on from."""
        raise NotImplementedError

    def after_message(self, request: FirmRequest, party_id: int) -> HttpResponse:
        """Answer a page from which a message to that party has just been changed."""
        return HttpResponseClientRefresh() if request.htmx else redirect(self.home, request.tenant.slug)


_registered: dict[str, Desk] = {}


def register(kind: Kind) -> Kind:
    """Make the desk known by its name. Use it as a class decorator."""
    desk = _registered[kind.name] = kind()
    SECTIONS[desk.name] = Section(desk.label, desk.position, desk.subject, desk.effects)
    return kind


def desks() -> list[Desk]:
    return sorted(_registered.values(), key=lambda desk: desk.position)


def desk_named(name: str) -> Desk:
    return _registered[name]


def desk_choices() -> list[tuple[str, str]]:
    return [(desk.name, desk.label) for desk in desks()]


def lock_desks() -> None:
    for desk in desks():
        desk.lock()
