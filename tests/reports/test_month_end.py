from datetime import date, datetime, time
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from decisions.collect.replies.actions import dismiss_reply
from decisions.collect.replies.models import PendingReply
from decisions.reports.month_end import bills, confirmations, deductions, ledgers, trends
from decisions.reports.month_end.cells import text_of
from decisions.reports.month_end.periods import Period
from ledger.actions.conversations import log_interaction, withdraw_interaction
from ledger.actions.credits import record_credit_note, reverse_credit, write_off
from ledger.actions.notices import confirm_tds, record_dispute
from ledger.actions.parties import add_party
from ledger.models import Party
from tenants.context import tenant_context
from tenants.models import Tenant
from tests.sending.test_reports import rows, workbook
from tests.support.cast import TODAY, bill, day, pay, promise

SPRING = Period(date(2026, 4, 1), TODAY)
PAGES = ["", "salespeople/", "bills/", "ledgers/", "tax-withheld/", "write-offs/", "confirmed/"]


def shown(sheet):
    return [[text_of(cell).removesuffix(".00") for cell in row] for row in (*sheet.rows, *sheet.totals)]


def trade(party):
    """A bill from March that is paid in April, one from May whose cheque bounces in June, and a promise of each."""
    march = bill(party, 1000, due=-60, number="M/1")
    promise(party, on=-70, by=-65)
    pay(party, 1000, on=-66, invoice=march)
    may = bill(party, 5000, due=-10, number="M/2")
    promise(party, on=-30, by=-18)
    reverse_credit(credit=pay(party, 5000, on=-20, invoice=may), reason="Bounced", day=day(-12))


@pytest.mark.parametrize(
    ("count", "until", "first"), [(6, date(2026, 6, 17), "2026-01-01"), (3, date(2026, 1, 31), "2025-11-01")]
)
def test_the_last_months_start_on_a_first(count, until, first):
    period = Period.last_months(count, until)
    assert (str(period.start), len(list(period.months()))) == (first, count)


@pytest.mark.parametrize(
    ("age", "by_due", "by_bill"),
    [
        (0, "Not due", "Up to 30 days"),
        (181, "181 days to 1 year", "181 days to 1 year"),
        (1095, "2-3 years", "2-3 years"),
        (1096, "Over 3 years", "Over 3 years"),
    ],
)
def test_buckets_run_out_to_three_years(age, by_due, by_bill):
    assert (bills.bucket_of(age, by_due_date=True), bills.bucket_of(age, by_due_date=False)) == (by_due, by_bill)


def test_a_ledger_runs_from_its_opening_balance_and_shows_a_bounce_on_its_own_day(in_acme, kaveri):
    trade(kaveri)
    (sheet,) = ledgers.ledger_of(kaveri, SPRING)
    assert shown(sheet) == [
        ["1 Apr 2026", "Opening balance", "", "", "", "₹1,000"],
        ["12 Apr 2026", "Payment", "For M/1", "", "₹1,000", "₹0"],
        ["8 May 2026", "Invoice", "M/2", "₹5,000", "", "₹5,000"],
        ["28 May 2026", "Payment", "For M/2", "", "₹5,000", "₹0"],
        ["5 Jun 2026", "Payment reversed", "For M/2", "₹5,000", "", "₹5,000"],
        ["17 Jun 2026", "Closing balance", "", "₹10,000", "₹6,000", "₹5,000"],
    ]


def test_each_month_has_its_money_its_dso_and_its_promises(in_acme, kaveri):
    trade(kaveri)
    (sheet,) = trends.month_sheets(SPRING, trends.by_month(SPRING))
    assert shown(sheet) == [
        ["Apr 2026", "₹0", "₹1,000", "₹0", "₹0", "₹0", "0", "1 of 1"],
        ["May 2026", "₹5,000", "₹5,000", "₹0", "₹0", "₹0", "0", "0 of 1"],
        ["Jun 2026", "₹0", "-₹5,000", "₹0", "₹5,000", "₹5,000", "90", ""],
        ["Total", "₹5,000", "₹1,000", "₹0", "", "", "", "1 of 2"],
    ]


def test_a_salesperson_has_their_customers_figures_however_their_name_is_typed(in_acme, kaveri):
    trade(kaveri)
    bill(ojasvi := add_party(name="Ojasvi Agro"), 3000, due=5)
    bill(add_party(name="Meru"), 200, due=5)
    for party, name in ((kaveri, "Asha"), (ojasvi, "ASHA")):
        Party.objects.filter(pk=party.pk).update(salesperson=name)
    (sheet,) = trends.salesperson_sheets(SPRING)
    assert [[row[0].title(), *row[1:]] for row in shown(sheet)[:2]] == [
        ["Asha", "₹8,000", "₹1,000", "₹0", "₹8,000", "₹5,000", "90", "1 of 2"],
        ["No Salesperson", "₹200", "₹0", "₹0", "₹200", "₹0", "90", ""],
    ]


def test_tax_withheld_is_no_write_off_however_it_was_recorded(in_acme, kaveri):
    confirmed, unconfirmed, lost = (bill(kaveri, 10_000, due=-5, number=f"T/{number}") for number in (1, 2, 3))
    for invoice in (confirmed, unconfirmed):
        pay(kaveri, 9800, invoice=invoice)
    confirm_tds(invoice=confirmed)
    record_credit_note(party=kaveri, day=TODAY, amount=50_00, currency="INR", reason="TDS u/s 194C", shares={})
    write_off(invoice=lost, day=TODAY, reason="Closed down")
    withheld, likely = deductions.tax_withheld(SPRING)
    assert [(row[2], row[-1]) for row in shown(withheld)] == [("T/1", "₹200"), ("", "₹50"), ("", "₹250")]
    assert [(row[2], row[-1]) for row in shown(likely)] == [("T/2", "₹200"), ("", "₹200")]
    assert shown(deductions.write_offs(SPRING)[0])[0][2:] == ["T/3", "Closed down", "INR", "₹10,000"]


def test_a_customers_latest_confirmation_is_listed_with_what_is_still_contested(in_acme, kaveri):
    invoice = bill(kaveri, 900, due=-100, number="D/1")
    record_dispute(party=kaveri, day=day(-100), note="Short by two bags", invoice=invoice, amount=150_00)
    for on, balance in ((-9, 800_00), (-2, 900_00)):
        answer = {"origin": "page", "currency": "INR", "agreed_balance": balance}
        PendingReply.objects.create(party=kaveri, text="Right.", received=day(on), **answer)
    agreed, contested = confirmations.confirmed_and_contested(SPRING)
    assert shown(agreed)[:-1] == [[kaveri.name, "15 Jun 2026", "Right.", "Unread", "INR", "₹900", "₹900", "₹0"]]
    assert shown(contested)[0] == [kaveri.name, "9 Mar 2026", "D/1", "Short by two bags", "Open", "INR", "₹150", "₹150"]


def test_a_dismissed_confirmation_is_still_listed_against_that_days_ledger_and_a_withdrawn_one_is_not(in_acme, kaveri):
    bill(kaveri, 900, due=-100)
    pay(kaveri, 100, on=-12)  # Entered after they had agreed.
    pay(kaveri, 50, on=-3)
    answer = {"party": kaveri, "text": "Right.", "origin": "page", "currency": "INR"}
    dismiss_reply(reply=PendingReply.objects.create(received=day(-9), agreed_balance=900_00, **answer))
    said = log_interaction(party=kaveri, day=day(-2), kind="reply", channel="note", note="Right.")
    PendingReply.objects.create(received=day(-2), agreed_balance=750_00, interaction=said, **answer)
    record_dispute(party=kaveri, day=day(-2), note="Not theirs", interaction=said)
    withdraw_interaction(interaction=said)
    agreed, contested = confirmations.confirmed_and_contested(SPRING)
    assert shown(agreed)[:-1] == [[kaveri.name, "8 Jun 2026", "Right.", "Dismissed", "INR", "₹900", "₹800", "-₹100"]]
    assert not contested.rows


def test_a_dispute_of_a_whole_account_shows_what_is_unpaid_and_is_settled_by_payment(in_acme, kaveri):
    bill(kaveri, 900, due=-100)
    record_dispute(party=kaveri, day=day(-20), note="All wrong")
    pay(kaveri, 900, on=-5)
    before, after = (confirmations.confirmed_and_contested(Period(day(-30), end))[1] for end in (day(-6), TODAY))
    assert [(row[4], row[-1]) for row in (shown(before)[0], shown(after)[0])] == [("Open", "₹900"), ("Settled", "")]


def test_money_that_is_disputed_twice_is_counted_once(in_acme, kaveri):
    invoice = bill(kaveri, 900, due=-100)
    bill(kaveri, 300, due=-90)
    record_dispute(party=kaveri, day=day(-25), note="Damaged", invoice=invoice)
    record_dispute(party=kaveri, day=day(-20), note="Still damaged", invoice=invoice)
    record_dispute(party=kaveri, day=day(-9), note="All wrong")
    *rows, total = shown(confirmations.confirmed_and_contested(Period(day(-30), TODAY))[1])
    assert [row[3:5] + row[-1:] for row in rows] == [["Still damaged", "Open", "₹900"], ["All wrong", "Open", "₹300"]]
    assert total[-2:] == ["₹900", "₹1,200"]


def test_last_month_is_one_tap_away_even_in_january():
    assert Period.usual(date(2027, 1, 4))["Last month"] == Period(date(2026, 12, 1), date(2026, 12, 31))


def test_a_ledger_in_excel_is_under_the_firms_name_address_and_tax_number(acme, kaveri, vera):
    Tenant.objects.filter(pk=acme.pk).update(address="4 Mill Road, Hosur", tax_number="33AAAAA0000A1Z5")
    with tenant_context(acme):
        trade(kaveri)
    sheet = workbook(
        vera, f"reports/month-end/ledgers/{kaveri.pk}/?start=2026-06-01&end=2026-06-30&format=excel"
    ).active
    assert "4 Mill Road, Hosur, Tax number 33AAAAA0000A1Z5" in sheet["A1"].value
    assert rows(sheet)[-1] == (datetime.combine(TODAY, time.min), "Closing balance", None, 5000, None, 5000)


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ("start=2026-06-02&end=2026-06-01", "The first day is after the last."),
        ("start=2027-01-01&end=2027-01-31", "That has yet to come."),
        ("start=01/02/2026", "From: Enter a valid date."),
        ("start=2020-01-01", "Choose at most 36 months."),
    ],
)
def test_bad_dates_give_the_cause_and_no_file(vera, query, problem):
    assert problem in unescape(vera.get(f"/t/acme/reports/month-end/?{query}&format=excel").text)


def test_more_customers_cost_no_report_more_queries(acme, vera):
    def queries(*names):
        with tenant_context(acme):
            for party in (add_party(name=name) for name in names):
                trade(party)
                write_off(invoice=(invoice := bill(party, 70, due=-3)), day=TODAY, reason="TDS", amount=7_00)
                write_off(invoice=invoice, day=TODAY, reason="Rounding", amount=1_00)
                record_dispute(party=party, day=TODAY, note="Rate", invoice=invoice)
        with CaptureQueriesContext(connection) as made:
            assert all(vera.get(f"/t/acme/reports/month-end/{page}").status_code == 200 for page in PAGES)
        return len(made)

    assert queries("Ilango Mills") >= queries("Seher Foods", "Girnar Alloys", "Meru")
    assert all(workbook(vera, f"reports/month-end/{page}?format=excel").sheetnames for page in PAGES)
