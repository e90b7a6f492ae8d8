from importlib import import_module

from django.contrib.admin.apps import AdminConfig


class StaffAdminConfig(AdminConfig):
    default_site = "tenants.staff_site.StaffSite"

    def ready(self) -> None:
        super().ready()
        # Celery's usual home is config/__init__.py, where it would slow the commands that only read a file.
        import_module("config.celery")
        import_module("config.checks")
