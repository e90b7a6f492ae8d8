"""A firm with enough of a past to replay."""

import random

from ledger.actions.parties import add_party
from tests.support.cast import bill, pay, promise


def give_a_past(*, buyers=4, invoices=9, promises=False):
    """Each buyer pays at random, up to 50 days late. With `promises`, they name the very day beforehand."""
    chance = random.Random(1)
    parties = [add_party(name=f"Buyer {number}") for number in range(buyers)]
    for number, party in enumerate(parties):
        for month in range(invoices, 0, -1):
            due, late = -55 * month - 7 * number, chance.randint(10, 50)
            invoice = bill(party, 1000, due=due, terms=3)
            if promises:
                promise(party, on=due, by=due + late, amount=1000)
            pay(party, 1000, on=due + late, invoice=invoice)
    return parties
