from api.actions import create_key
from api.models import ApiKey

PARAMETERS = {"key_id": ApiKey}


def furnish(secret, party, owner):
    create_key(name=secret, access=ApiKey.Access.READ_ONLY)
