from django import template

from decisions.sending.models import Message

register = template.Library()

_TAG_CLASSES = {"sent": "good", "opened": "medium", "unknown": "medium", "stopped": "bad", "failed": "bad"}


@register.filter
def tag_class(message: Message) -> str:
    return _TAG_CLASSES.get(message.state, "")
