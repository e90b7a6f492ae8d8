"""The `munshi` command. Each module adds its own commands, and imports what they need only when one runs."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

from config.cli import apikeys, backups, bank, check, files, firms, people, predict, replies, servers
from config.cli.terminal import plain_output
from config.collector import collect_less_often
from tenants.errors import MunshiError
from tenants.outages import outage_behind

EPILOGUE = (
    "`munshi COMMAND --help` says more. A command that needs the database uses DATABASE_URL, or else the stack "
    "that is running in MUNSHI_HOME. Bad input exits with status 2."
)


def build_parser() -> argparse.ArgumentParser:
    about = "Whom to chase for payment, which vendor to order from, and how to keep a customer."
    parser = argparse.ArgumentParser(prog="munshi", description=about, epilog=EPILOGUE, allow_abbrev=False)
    parser.add_argument("--version", action="store_true", help="show the release and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (servers, check, backups, firms, apikeys, people, files, bank, predict, replies):
        module.add_commands(commands)
    return parser


@plain_output()
def main(argv: Sequence[str] | None = None) -> int:
    collect_less_often()
    # The models are small, and threads that spin while workers share the cores made a backtest three times slower.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    parser = build_parser()
    arguments = parser.parse_args(argv)
    if arguments.version:
        from importlib.metadata import version

        print(f"munshi {version('munshi')}")
        return 0
    if "run" not in arguments:
        parser.print_help(sys.stderr)
        return 2
    try:
        arguments.run(arguments)
    except MunshiError as error:
        print(f"munshi: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # Piped into `head`, say. Python would otherwise complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if not (outage := outage_behind(error)):
            raise
        print(f"munshi: {outage}", file=sys.stderr)
        return 1
    return 0
