"""Commands that copy a whole installation to a file, and back."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from config import variables
from config.cli.arguments import Commands, add_command, add_file
from config.cli.environment import setup_django_as_owner
from tenants.errors import MunshiError


def add_commands(commands: Commands) -> None:
    add_file(add_command(commands, "backup", run_backup, "Write every firm and user to one file"), "the file to write")
    restore = add_command(commands, "restore", run_restore, "Load a backup, and rebuild memory from it")
    add_file(restore, "a file that `backup` wrote")
    restore.add_argument("--replace", action="store_true", help="delete the firms and users that are there now")


def run_backup(arguments: argparse.Namespace) -> None:
    setup_django_as_owner()
    from ledger.wording import counted
    from operations.backups.saving import back_up

    with _database_failures("No backup was written."):
        manifest = back_up(arguments.file)
    print(f"Backed up {counted(manifest.firms, 'firm')} to {arguments.file}.")


def run_restore(arguments: argparse.Namespace) -> None:
    from operations.backups.archive import open_archive

    with open_archive(arguments.file) as (archive, manifest):
        runtime_role = setup_django_as_owner()
        from django.db import transaction

        from config.stack import parts
        from ledger.wording import counted
        from operations.backups import restoring, resuming, withdrawals

        with _database_failures("Nothing was restored."), transaction.atomic():
            replaced = restoring.load_backup(archive, manifest, replace=arguments.replace)
            parts.migrate(runtime_role, verbosity=0)
            held = resuming.resume_work()
            upheld = withdrawals.uphold(replaced)
    print(f"Restored {counted(manifest.firms, 'firm')}, as of {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
    print("The workers are rebuilding memory. Everyone must sign in again.")
    if held:
        print(f"{counted(held, 'e-mail')} may have gone since the backup, and will not be sent unless someone says so.")
    for what, count in upheld.items():
        print(f"Not brought back, of {what}: {count:,}.")
    finish_restore(list(replaced.firms))


def finish_restore(replaced: list[UUID]) -> None:
    """The command may have been given fewer settings than the workers have."""
    from django.conf import settings

    from operations.backups import resuming

    if banks := resuming.forget_firms(replaced):
        cause = "Hindsight did not answer" if settings.HINDSIGHT_URL else "HINDSIGHT_URL is not set"
        advice = "If your Hindsight has these, delete them there, since Munshi will not try again:"
        _warn("\n".join([f"{cause}, so the banks of firms that are no longer here were not deleted. {advice}", *banks]))
    if resuming.secrets_are_readable():
        return
    if variables.text("SECRET_KEY"):
        _warn("Two-factor sign-in will fail until the backed-up installation's SECRET_KEY is in SECRET_KEY_FALLBACKS.")
    else:
        _warn("SECRET_KEY is not set, so the two-factor secrets were not checked. They open only with their old key.")


@contextmanager
def _database_failures(result: str) -> Iterator[None]:
    """Such as a full disk, or a server that went away."""
    import django.db
    import psycopg

    try:
        yield
    except (django.db.OperationalError, psycopg.OperationalError) as error:
        cause = str(error).partition("\n")[0]
        raise MunshiError(f"the database failed ({cause}). {result}") from None


def _warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)
