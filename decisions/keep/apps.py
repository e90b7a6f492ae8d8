from django.apps import AppConfig


class KeepConfig(AppConfig):
    name = "decisions.keep"
