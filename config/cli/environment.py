"""How a command finds its database."""


def setup_django() -> None:
    """Use DATABASE_URL where it is set, and otherwise the embedded stack running in MUNSHI_HOME."""
    import os

    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    django.setup()
