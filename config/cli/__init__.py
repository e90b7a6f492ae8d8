"""The `munshi` command. Each module adds its own commands, and imports what they need only when one runs."""

import argparse
import os
import sys
from collections.abc import Sequence

from config.cli import apikeys, backups, files, firms, predict, replies, servers
from config.collector import collect_less_often
from tenants.errors import MunshiError


def main(argv: Sequence[str] | None = None) -> int:
    collect_less_often()
    # The models are small, and threads that spin while workers share the cores made a backtest three times slower.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    parser = argparse.ArgumentParser(prog="munshi", description="Whom to chase for payment today, and why.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (servers, backups, firms, apikeys, files, predict, replies):
        module.add_commands(commands)
    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
    except MunshiError as error:
        print(f"munshi: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # Piped into `head`, say. Python would otherwise complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0
