"""Turns one vendor's purchase orders, goods receipts and rejections into orders with their arrivals."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from difflib import SequenceMatcher
from typing import NamedTuple

from ledger.importing.tally.vouchers import digest
from ledger.names import name_key
from ledger.sources.connections.arrivals import Goods, closed_short, with_arrivals
from ledger.sources.connections.protocol import Arrival, Order
from ledger.sources.tally.facts import StockLine, VoucherFacts

Numbered = tuple[str, str]  # An order's or a tracking number by `name_key`, and an item's key.
ALIKE = 0.7  # Of two names' letters, for one of an order's several items to be taken as renamed.


class Closure(NamedTuple):
    """So much of an order that Tally has pre-closed, on the order itself, a goods receipt or a bill."""

    movement: str
    quantity: Decimal
    date: date


def orders_of(guid: str, currency: str, kept: Mapping[str, VoucherFacts]) -> list[Order]:
    vouchers = dict(sorted(kept.items(), key=lambda pair: (pair[1].date, pair[1].entered)))

    items: defaultdict[str, dict[str, str]] = defaultdict(dict)  # By order: each item's name, by its key.
    for facts in (each for each in vouchers.values() if (each.vendor, each.movement) == (guid, "order")):
        for line in facts.stock:
            items[name_key(line.order or facts.number)][line.key] = line.item

    def lines(*movements: str) -> Iterator[tuple[str, VoucherFacts, StockLine]]:
        """Yield each line with an id that outlasts the adding and removing of other items."""
        for voucher, facts in vouchers.items():
            seen: defaultdict[str, int] = defaultdict(int)
            for line in facts.stock if facts.vendor == guid and facts.movement in movements else ():
                seen[line.key] += 1
                yield f"{voucher}:{digest(line.key, str(seen[line.key]))}", facts, _as_ordered(line, facts, items)

    ordered: defaultdict[Numbered, list[Order]] = defaultdict(list)
    for line_id, facts, line in lines("order"):
        order = Order(
            id=line_id,
            number=line.order or facts.number or facts.date.isoformat(),
            item=line.item,
            date=facts.date,
            currency=line.currency or currency,
            amount=line.amount,
            quantity=line.quantity,
            unit=line.unit,
            promised_date=line.due_date,
        )
        ordered[_key(order.number, line)].append(order)

    came: list[tuple[StockLine, Goods]] = []
    tracked = {_key(line.tracking, line) for _, _, line in lines("arrival") if line.tracking}
    for line_id, facts, line in lines("arrival", "bill"):
        if facts.movement == "arrival" or _key(line.tracking, line) not in tracked:  # A bill may bring the goods in.
            fills = _filled_by(ordered.get(_key(line.order, line), []), facts.date)
            came.append((line, Goods(id=line_id, date=facts.date, quantity=line.quantity, lines=fills)))
    for _, facts, line in lines("rejection"):
        _reject(came, line, facts.date)

    closures: defaultdict[str, list[Closure]] = defaultdict(list)
    for line_id, facts, line in (each for each in lines("order", "arrival", "bill") if each[2].closed):
        named = [line_id] if facts.movement == "order" else _filled_by(ordered[_key(line.order, line)], facts.date)
        for order_id in named[-1:]:
            closures[order_id].append(Closure(facts.movement, line.closed, line.closed_on or facts.date))
    filled = with_arrivals((order for orders in ordered.values() for order in orders), (goods for _, goods in came))
    return [_pre_closed(order, closures[order.id]) for order in filled]


def _as_ordered(line: StockLine, voucher: VoucherFacts, items: Mapping[str, Mapping[str, str]]) -> StockLine:
    """Return the line under the key that its item has on the order which it fills.

    Tally fills an order only with its own items, so any other was renamed, which does not mark the order as altered.
    """
    ordered = items.get(name_key(line.order), {}) if line.order else {}
    if not ordered or line.key in ordered:
        return line
    named = {other.key for other in voucher.stock if other.order == line.order}
    likeness = {
        key: SequenceMatcher(None, item, line.item).ratio() for key, item in ordered.items() if key not in named
    }
    if not likeness:
        return line
    key = max(likeness, key=likeness.__getitem__)
    return replace(line, key=key) if len(likeness) == 1 or likeness[key] >= ALIKE else line


def _pre_closed(order: Order, closures: list[Closure]) -> Order:
    """End the order if all that has not come is pre-closed. A bill may repeat what its goods receipt closed."""
    own, on_receipts, on_bills = (
        sum(each.quantity for each in closures if each.movement == movement)
        for movement in ("order", "arrival", "bill")
    )
    came = sum(arrival.quantity or 0 for arrival in order.arrivals)
    if not closures or came + own + max(on_receipts, on_bills) < (order.quantity or 0):
        return order
    day = max(order.date, *(each.date for each in closures))
    return closed_short(order, Arrival(id=f"{order.id}:closed", date=day, kind="withdrawn"))


def _key(number: str, line: StockLine) -> Numbered:
    return name_key(number), line.key


def _filled_by(orders: list[Order], day: date) -> list[str]:
    """Return the lines of the latest order made by that day, soonest due first. Numbers may start again each year."""
    latest = max((order.date for order in orders if order.date <= day), default=None)
    lines = (order for order in orders if order.date == latest)
    return [order.id for order in sorted(lines, key=lambda order: order.promised_date or order.date)]


def _reject(came: list[tuple[StockLine, Goods]], sent_back: StockLine, day: date) -> None:
    """Take what was sent back from the latest goods that came under its tracking number, or else for its order."""
    left = sent_back.quantity
    for place in reversed(range(len(came))):
        line, goods = came[place]
        is_tracked = sent_back.tracking and _key(line.tracking, line) == _key(sent_back.tracking, sent_back)
        is_of_order = sent_back.order and _key(line.order, line) == _key(sent_back.order, sent_back)
        if goods.date <= day and (is_tracked or (is_of_order and not (sent_back.tracking and line.tracking))):
            rejected = min(left, goods.quantity - goods.rejected)
            came[place] = line, replace(goods, rejected=goods.rejected + rejected)
            left -= rejected
