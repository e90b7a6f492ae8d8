from django.apps import AppConfig


class SendingConfig(AppConfig):
    name = "decisions.sending"
