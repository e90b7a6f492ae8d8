"""What Munshi keeps of Tally's ledgers and vouchers. These are stored, so a field may be added but never renamed.

A party's ledger is known by its GUID, because renaming it in Tally changes the name in every voucher without
altering any of them.
"""

import datetime
import json
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter

from ledger.importing.tally.vouchers import Posting, Voucher, digest
from ledger.sources.connections.protocol import Entry

LEDGER, VOUCHER = "ledger", "voucher"  # The kinds of entry.
MONEY = "money"  # In place of a GUID, for cash and every bank.


@dataclass(frozen=True, slots=True, kw_only=True)
class LedgerFacts:
    name: str  # A digest of it.
    is_debtor: bool  # If so, all of its entries are the customer's. If not, only sales and what settles them.
    currency: str  # The firm's.
    openings: list[Voucher] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class StockLine:
    item: str
    key: str  # A digest of the item's name as it was read, which erasing a name in it does not change.
    quantity: Decimal
    unit: str = ""
    order: str = ""  # The number of the order that it makes or fills.
    tracking: str = ""  # Shared by a goods receipt, its bill and what is sent back.
    due_date: datetime.date | None = None
    amount: Decimal | None = None
    currency: str = ""  # If not the firm's.
    closed: Decimal = Decimal(0)  # How much of the order it pre-closes.
    closed_on: datetime.date | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class VoucherFacts:
    altered: int  # Its AlterID.
    entered: int  # Its MasterID, which orders the vouchers of one day.
    date: datetime.date
    number: str = ""
    reference: str = ""
    type: str = ""  # As `Voucher` has it.
    type_name: str = ""
    postings: list[Posting] = field(default_factory=list)
    vendor: str = ""
    movement: str = ""  # A key of `stock_types` in tally.toml, or empty.
    stock: list[StockLine] = field(default_factory=list)


LEDGERS, VOUCHERS = TypeAdapter(LedgerFacts), TypeAdapter(VoucherFacts)


def entry_of(guid: str, accounts: tuple[str, ...], facts: LedgerFacts | VoucherFacts) -> Entry:
    kind = LEDGER if isinstance(facts, LedgerFacts) else VOUCHER
    adapter: Any = LEDGERS if kind == LEDGER else VOUCHERS
    stored = adapter.dump_python(facts, mode="json", exclude_defaults=True)
    return Entry(kind=kind, id=guid, accounts=accounts, facts=stored, stamp=digest(json.dumps(stored)))
