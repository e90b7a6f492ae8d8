#!/usr/bin/env python
"""Django's own commands, on DATABASE_URL or the stack running in MUNSHI_HOME. makemigrations needs neither."""

import os
import sys
import warnings

from django.core.management import execute_from_command_line

from config.cli.environment import find_database

if __name__ == "__main__":
    if not find_database():
        # Without this Django would try whichever PostgreSQL this machine happens to run.
        os.environ["DATABASE_URL"] = "postgresql://%2Fmunshi-is-not-running/munshi"
        os.environ.setdefault("SECRET_KEY", "signs nothing, as there is no database")
        warnings.filterwarnings("ignore", "Got an error checking a consistent migration history")
    execute_from_command_line(sys.argv)
