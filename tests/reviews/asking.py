"""Reviews made directly, with no history behind them."""

from ledger.models import Review
from tests.support.cast import day


def line(what, amount=5000, *, on=-9, currency="INR"):
    """`amount` is in whole units. It and `on` may be None."""
    return {
        "what": what,
        "date": None if on is None else day(on).isoformat(),
        "amount": None if amount is None else round(amount * 100),
        "currency": currency,
    }


def ask(party, kind="typed_credit", *, opens=0, others=(), **more):
    more.setdefault("first", [line("Payment UTR1")])
    return Review.objects.create(party=party, kind=kind, opens_on=day(opens), others=[o.pk for o in others], **more)


def note_answers(monkeypatch, view):
    """Stand in for the action that `view` calls, and return the list of (id, yes) that it is given."""
    given = []

    def answer_review(*, review, yes):
        given.append((review.pk, yes))
        review.delete()

    monkeypatch.setattr(view, "answer_review", answer_review)
    return given


def one_of_each_kind(party, twin):
    """`twin` is the customer who may be the same as `party`."""
    invoice, later = line("Invoice S/1041", 184_500, on=-48), line("Invoice S/1041-A", 186_200, on=-47)
    left_out = [line(f"Shree Ganesh Engineering Works {unit}", 41_250 * unit, on=None) for unit in range(1, 13)]
    why = "It lists 9 customers, where the last one listed 21."
    return [
        ask(party, "typed_credit", second=[line("Payment NEFT/HDFCN52026060912345678", 4900, on=-8)], opens=-3),
        ask(party, "typed_invoice", first=[invoice]),
        ask(party, "twin", first=[invoice], second=[later]),
        ask(party, "unexplained", first=[invoice, line("Invoice S/1050", 920.5, currency="USD")]),
        ask(party, "unlisted_credit", first=[line("Credit note CN/7", 1200)]),
        ask(party, "voided", first=[invoice], second=[invoice, line("Payment UTR9", 50_000)]),
        ask(None, "partial", others=[party, twin], first=left_out, second=[line("june.xlsx", None)], detail=why),
        ask(party, "same_customer", others=[twin], first=[invoice], second=[invoice]),
        ask(party, "upgrade", first=[line("Balance", 12_345_678, on=None)], second=[line("Balance", 0, on=None)]),
        ask(party, "tie_out", first=[line("Invoices", 9000, on=None)], second=[line("Balance", 0, on=None)], keys=[0]),
        ask(party, "returned"),
        ask(party, "erased"),
    ]
