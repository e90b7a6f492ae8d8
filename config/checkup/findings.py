from enum import StrEnum
from typing import NamedTuple


class State(StrEnum):
    OK = "ok"
    OFF = "off"
    WARNING = "warn"
    FAILED = "FAIL"


class Finding(NamedTuple):
    state: State
    text: str  # Unless it is ok, this ends with what to change.


def ok(text: str) -> Finding:
    return Finding(State.OK, text)


def off(text: str) -> Finding:
    return Finding(State.OFF, text)


def warning(text: str) -> Finding:
    return Finding(State.WARNING, text)


def failed(text: str) -> Finding:
    return Finding(State.FAILED, text)
