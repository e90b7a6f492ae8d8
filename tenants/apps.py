from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class TenantsConfig(AppConfig):
    name = "tenants"
    verbose_name = "Firms"

    def ready(self) -> None:
        # Every process must know every handler, because a change queues its handlers' jobs as it is written.
        autodiscover_modules("handlers", "merging", "erasing")
