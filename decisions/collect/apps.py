from django.apps import AppConfig


class CollectConfig(AppConfig):
    name = "decisions.collect"
