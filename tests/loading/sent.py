"""What a connector sends. Amounts are whole units, and dates are days from today."""

from ledger.actions.parties import add_party
from ledger.queries.parties import party_named
from ledger.sources.sync.actions import sync_batch
from tests.loading.exports import KAVERI
from tests.support.cast import day


def sync(name=KAVERI, **lists):
    return sync_batch(sent={"source": "tally", "parties": [{"external_id": name, "name": name}]} | lists)


def sent_bill(number, amount, *, on=-60, customer=KAVERI):
    item = {"external_id": f"i{number}", "party": customer, "number": number}
    return item | {"issue_date": str(day(on)), "amount": str(amount)}


def sent_money(key, amount, *, on, against=None, customer=KAVERI):
    item = {"external_id": key, "party": customer, "date": str(day(on)), "amount": str(amount)}
    shares = [{"invoice": f"i{number}", "amount": str(share)} for number, share, *_ in against or ()]
    return item if against is None else item | {"allocations": shares}


def customer(name=KAVERI):
    return party_named(name) or add_party(name=name)
