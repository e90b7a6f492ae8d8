from decisions.sending.models.links import StatementLink
from decisions.sending.models.messages import Message
from decisions.sending.models.senders import Sender

__all__ = ["Message", "Sender", "StatementLink"]
