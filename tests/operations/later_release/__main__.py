"""`munshi`, as a later release would be: with more migrations. They belong to an app that has none of its own."""

import sys

from django.conf import global_settings

from config.cli import main

global_settings.MIGRATION_MODULES = {"django_htmx": f"{__package__}.migrations"}
sys.exit(main())
