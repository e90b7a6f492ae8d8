from ledger.models import Party
from tests.reviews.asking import ask, line

PARAMETERS = {}


def furnish(secret, party, owner):
    """The review is about a customer who is held already, so that `party` can still be written to."""
    held = Party.objects.get(name=f"Held {secret}")
    ask(held, "twin", first=[line(secret)], second=[line(secret, on=-2)], detail=secret)
