"""How a command is declared, and the arguments that several share."""

import argparse
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None], about: str
) -> argparse.ArgumentParser:
    # If a flag could be shortened, adding another one that starts alike would break someone's script.
    parser = commands.add_parser(name, help=about, description=f"{about}.", allow_abbrev=False)
    parser.set_defaults(run=run)
    return parser


def add_group(commands: Commands, name: str, about: str) -> Commands:
    parser = commands.add_parser(name, help=about, description=f"{about}.", allow_abbrev=False)
    return parser.add_subparsers(title="commands", required=True)


def add_file(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=about)


def add_tenant(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tenant", required=True, metavar="SLUG", help="the firm, as it is named in /t/SLUG/")


def iso_date(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2026-03-31") from None
    if not 1900 <= day.year <= 2200:
        raise argparse.ArgumentTypeError(f"{text} is not between the years 1900 and 2200")
    return day
