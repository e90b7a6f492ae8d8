from dataclasses import replace

from tests.loading.exports import day_book, receipt, sale
from tests.support.files import load_records


def load_shared_bill(customer):
    """List S/1, for 1,000, and its receipt R1, for 300, under this name too. They have no ids that could move."""
    paid = replace(receipt("R1", 300, on=-40, against=[("S/1", 300)], customer=customer), external_id="")
    return load_records(day_book(sale("S/1", 1000, customer=customer), paid))
