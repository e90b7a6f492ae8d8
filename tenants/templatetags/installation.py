from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def installation() -> dict[str, bool]:
    """What the operator has switched on, for pages that offer it only then."""
    return {"signup_open": settings.SIGNUP_OPEN, "sends_mail": settings.MAIL_CONFIGURED}
