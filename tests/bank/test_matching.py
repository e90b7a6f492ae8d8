from collections import Counter
from datetime import timedelta
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.cli import main
from ledger.sources.bank.matching import suggest
from ledger.sources.bank.matching.narrations import references_in, sender_of, take_apart
from ledger.sources.bank.matching.records import Bill, Expected, Lessons, Payer
from ledger.sources.bank.reading.records import Line
from tests.bank.statements import hdfc, june

DAY, CHEQUE = june(15), "CHQ DEP - CTS CLG1 - 412671"
IDS = count(1)


def payer(name, *amounts, first=1, **more):
    due = DAY - timedelta(5)
    bills = [
        Bill(next(IDS), f"INV-{n:04}", june(1), due, "INR", round(each * 100)) for n, each in enumerate(amounts, first)
    ]
    return Payer(next(IDS), [name], bills, **more)


def taught(*decided):
    """What these narrations teach, each with the id of its payer."""
    lessons = Lessons(own_name="Anvaya Steel Works")
    for narration, pk in decided:
        for key in sender_of(take_apart(narration), lessons.own_name).keys:
            lessons.payers.setdefault(key, set()).add(pk)
    return lessons


def matched(payers, *credits, lessons=None):
    """For each credit, the sure payer's name with each bill's number, share and deduction, or else None."""
    lines = [Line(row, DAY, round(amount * 100), "INR", text) for row, (text, amount) in enumerate(credits)]
    names = {each.id: each.names[0] for each in payers}
    return [
        each.sure
        and (
            names.get(each.sure.payer),
            *((int(s.number[4:]), s.amount / 100, s.deducted / 100) for s in each.sure.shares),
        )
        for each in suggest(lines, payers, lessons or Lessons())
    ]


@pytest.mark.parametrize(
    "narration",
    [
        "NEFT CR-SBIN0001234-ILANGO DYES & MILLS PRIVATE LIMITED-ANVAYA-N123456789012345",
        "MMT/IMPS/612345678901/rent/ILANGO DYES AN/HDFC",
        "BY TRANSFER-UPI/CR/612345678901/ILANGO D/HDFC/ilango@ok/Pay",
        "NEFT HDFCN52026061512 M/S ILANGO DYES AND MILLS P LTD",
        "BY TRANSFER-RTGS UTR NO: HDFCR5202606151234--ILANGODYESMILLS",
        "NEFTCRN123456789012ILANGO DYES & MI",
        "IMPS OF ILANGO DYES HDFC BANK ANVAYA STEEL",
        "NEFT IN:N123456789012/ILANGODYESMILLSPVTL/HDFC",
        "GIRO 80532 AUFTRAGGEBER: ILANGO DYES & MILLS 10 1234",
    ],
)
def test_a_name_is_found_anywhere_and_however_it_is_cut(narration):
    payers = [payer("M/s. Ilango Dyes & Mills Pvt. Ltd.", 900), payer("Ilango Foods", 900, first=7)]
    assert matched(payers, (narration, 900)) == [("M/s. Ilango Dyes & Mills Pvt. Ltd.", (1, 900, 0))]


@pytest.mark.parametrize(
    ("note", "amount", "shares"),
    [
        ("", 2360, [(2, 2360, 0)]),
        ("INV-005", 1180, [(5, 1180, 0)]),
        ("", 3540, [(1, 1180, 0), (2, 2360, 0)]),
        ("", 18580.5, [(2, 2360, 0), (4, 16220.5, 0)]),
        ("BILL NO 3,5", 60180, [(3, 59000, 0), (5, 1180, 0)]),
        ("", 58000, [(3, 58000, 1000)]),
        ("", 58994.1, [(3, 58994.1, 5.9)]),
        ("", 3480, [(1, 1160, 20), (2, 2320, 40)]),
        ("", 1500, [(1, 1180, 0), (2, 320, 0)]),
        ("INV 3", 20000, [(3, 20000, 0)]),
    ],
)
def test_a_credit_finds_its_bills_less_any_tax_or_charge_and_a_part_leaves_the_rest_open(note, amount, shares):
    payers = [payer("Seher Foods", 1180, 2360, 59000, 16220.5, 1180)]
    assert matched(payers, (f"NEFT-N123456789012-SEHER FOODS-{note}", amount)) == [("Seher Foods", *shares)]


def test_when_two_payers_fit_neither_is_named_until_one_has_paid():
    def both():
        return [payer("Girnar Alloys LLP", 4371), payer("Girnar Alloy Castings", 4371, first=5)]

    assert matched(both(), ("UPI/GIRNAR ALL/612345678901", 4371)) == matched(both(), (CHEQUE, 4371)) == [None]
    first, second = matched(both(), (CHEQUE, 4371), ("NEFT-N123456789012-GIRNAR ALLOYS LLP", 4371))
    assert (first[0], second[0]) == ("Girnar Alloy Castings", "Girnar Alloys LLP")


@pytest.mark.parametrize(
    ("narration", "amount"),
    [
        ("NEFT-N123456789012-LOHIT FINANCE", 4371),
        ("NEFT-N123456789012-NEW SEHER FOODS TRADERS", 1234),
        (CHEQUE, 5000),
    ],
    ids=["a stranger", "a longer name", "a round sum"],
)
def test_an_amount_that_fits_by_chance_is_not_sure(narration, amount):
    assert matched([payer("Seher Foods", 4371, 5000)], (narration, amount)) == [None]


def test_a_bills_number_a_reference_or_a_cheque_in_hand_names_a_payer_who_is_not_named():
    cheque = Expected(500_000, "INR", june(10), june(20), "You hold their cheque for it")
    payers = [
        payer("Seher Foods", 700, first=41),
        payer("Tamra Works", 9000, first=51, references={"n123456789012"}),
        payer("Vaigai Agro", 5000, first=61, expected=[cheque]),
        payer("Karoo Haulage", 5000, 700, first=71),
    ]
    credits = ("UPI/RAMESH K/612345678901/inv41", 700), ("NEFT-N123456789012-S GUPTA", 800), (CHEQUE, 5000)
    assert [each[0] for each in matched(payers, *credits)] == ["Seher Foods", "Tamra Works", "Vaigai Agro"]


def test_what_a_firm_has_taught_is_used_unless_several_share_that_sender():
    seher = payer("Seher Foods", 10000, rates={35_000})
    shared, ramesh, lohit = (
        f"NEFT-N123456789012-{name}-ANVAYA STEEL" for name in ("KS GROUP", "RAMESH K", "LOHIT FIN")
    )
    lessons = taught((shared, seher.id), (shared, 0), (ramesh, seher.id), (lohit, None))
    found = matched([seher], *((text, 9650) for text in (shared, ramesh, lohit, "INTEREST CREDIT")), lessons=lessons)
    assert found == [None, ("Seher Foods", (1, 9650, 350)), (None,), (None,)]


@pytest.mark.parametrize(
    "form", ["UPI/612345678901/{}/State Bank Of I", "NEFT-1-{}-MATERIAL PURCHASE", "{} RAZORPAY 1"]
)
@pytest.mark.parametrize("was_a_customer", [True, False])
def test_words_that_anyones_line_may_have_teach_nothing_about_the_next(form, was_a_customer):
    seher, tamra = payer("Seher Foods", 9000), payer("Tamra Works", 9000)
    lessons = taught((form.format("R GUPTA /"), seher.id if was_a_customer else None))
    credits = (form.format("TAMRA WORKS /"), 500), (form.format("S MEHTA /"), 500)
    assert matched([seher, tamra], *credits, lessons=lessons) == [("Tamra Works", (1, 500, 0)), None]


def test_a_customer_who_was_once_set_aside_is_asked_about():
    line = "NEFT-N123456789012-SEHER FOODS"
    assert matched([payer("Seher Foods", 900)], (line, 900), lessons=taught((line, None))) == [None]


@pytest.mark.parametrize(
    ("name", "narration"),
    [
        ("Seher Foods", "UPI/612345678901/rent/seherfoods24@okaxis/HDFC BANK"),
        ("Om Sai Cables", "IMPS/P2A/612345678901/OM SAI C/HDFC"),
        ("Coimbatore Pumps", "BY CLG INST 412671/01-06-26/SBI/COIMBATORE"),
        ("Canara Bank Ltd", "NEFT/N123456789012/S MEHTA/CANARA BANK"),
    ],
)
def test_a_mere_hint_of_a_name_is_sure_only_if_the_amount_fits(name, narration):
    assert matched([payer(name, 4371)], (narration, 4371)) == [(name, (1, 4371, 0))]
    assert matched([payer(name, 4371)], (narration, 300)) == [None]


def test_a_name_is_not_found_in_the_end_of_another_customers():
    payers = [payer("Seher Foods", 900), payer("New Seher Foods Traders", 900, first=7)]
    assert matched(payers, ("NEFTCR/SBIN1/NEW SEHER FOODS T GOODS", 900)) == [("New Seher Foods Traders", (7, 900, 0))]


def test_the_firms_own_name_is_not_a_customers_cut_short():
    assert matched([payer("Anvaya Steel Tubes", 900)], ("NEFT-1-S MEHTA-ANVAYA STEEL", 900), lessons=taught()) == [None]


def test_a_branchs_code_or_an_accounts_number_in_a_reply_is_no_reference():
    seher = payer("Seher Foods", 9000, references=references_in("Paid to SBIN0001234, account 50200012345678"))
    credits = [("NEFT-SBIN0001234-S MEHTA", 100), *((f"TRF TO 50200012345678 {n}", n) for n in (200, 300))]
    assert matched([seher], *credits) == [None] * 3


@settings(max_examples=150)
@given(
    st.lists(st.integers(1, 40), max_size=14),
    st.lists(st.tuples(st.sampled_from(["SEHER FOODS", "SEHER FOODS-INV 2", CHEQUE]), st.integers(1, 120)), max_size=8),
)
def test_sure_matches_never_place_more_than_came_or_than_is_open(bills, credits):
    bills, credits = [each * 59 for each in bills], [(text, each * 58) for text, each in credits]
    placed = Counter()
    for (_, amount), found in zip(credits, matched([payer("Seher Foods", *bills)], *credits), strict=True):
        shares = found[1:] if found else ()
        assert sum(round(share * 100) for _, share, _ in shares) <= amount * 100
        placed.update({number: round(100 * (share + deducted)) for number, share, deducted in shares})
    assert all(paid <= 100 * bills[number - 1] for number, paid in placed.items())


def test_the_command_prints_each_credits_row_payer_and_bills(tmp_path, capsys):
    statement, books = tmp_path / "statement.csv", tmp_path / "books.csv"
    statement.write_bytes(hdfc((DAY, "NEFT-1-SEHER FOODS", 1500), (DAY, "RENT", -5), (DAY, "INTEREST CREDIT", 9)))
    bills = "".join(f"S/{amount},Seher Foods,2026-05-01,2026-06-01,{amount},INR\n" for amount in (700, 800))
    books.write_text(f"invoice_number,customer,issue_date,due_date,amount,currency\n{bills}")
    assert main(["match", str(statement), "--books", str(books)]) == 0
    assert capsys.readouterr().out == "row,customer,invoices\n3,Seher Foods,S/700;S/800\n5,,\n"


def test_a_legal_form_that_the_books_leave_out_does_not_put_a_part_payment_in_doubt():
    credit = ("NEFT-N123456789012-SEHER FOODS PVT LTD", 300)
    assert matched([payer("Seher Foods", 900)], credit) == [("Seher Foods", (1, 300, 0))]
