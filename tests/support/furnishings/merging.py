from ledger.actions.merging import merge_parties
from ledger.actions.parties import add_party

PARAMETERS = {}


def furnish(secret, party, owner):
    merge_parties(party=add_party(name=f"Merged {secret}"), into=party)
