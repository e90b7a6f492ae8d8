# ruff: noqa: E501  A statement's rows read best whole.
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.importing.errors import BadFile
from ledger.importing.options import Options
from ledger.sources.bank.reading import MAX_STATEMENT_BYTES, read_statements
from tests.bank.statements import credits, hdfc, june, read
from tests.importing.samples import saved, workbook

# Each has 5,000.50 in on the 15th, 700 out, and 1,200 in on the 16th.
LAYOUTS = {
    "HDFC": hdfc((june(15), "NEFT CR-A", 5000.5), (june(15), "NEFT DR-B", -700), (june(16), "UPI-C", 1200)).decode()
    + "********,,,,,,\nSTATEMENT SUMMARY :-\nOpening Balance,Dr Count,Cr Count,,Debits,Credits,Closing Bal\n"
    + "100000.00,1,2,,700.00,6200.50,105500.50\n",
    "ICICI": "S No.,Value Date,Transaction Date,Cheque Number,Transaction Remarks,Withdrawal Amount (INR ),"
    "Deposit Amount (INR ),Balance (INR )\n1,15/06/2026,15/06/2026,-,NEFT-A,0.00,5000.50,6000.50\n"
    ",,,,rest of the narration,,,\n2,15/06/2026,15/06/2026,-,BIL/B,700.00,0.00,5300.50\n"
    "3,16/06/2026,16/06/2026,-,UPI/C,0.00,1200.00,6500.50\nLegends used in the statement\n",
    "ICICI with a side": "Transaction Date,Transaction Remarks,Cr/Dr,Transaction Amount(INR)\n"
    "15-06-2026,A,CR,5000.50\n15-06-2026,B,DR,700\n16-06-2026,C,CR,1200\n",
    "SBI": "Account Number\t:\t_00000031234567\nTxn Date\tValue Date\tDescription\tRef No./Cheque No.\tDebit\tCredit\tBalance\n"
    "15 Jun 2026\t15 Jun 2026\tBY TRANSFER-A\t\t \t5,000.50\t6,000.50\n15 Jun 2026\t15 Jun 2026\tTO B\t\t700.00\t \t5,300.50\n"
    "16 Jun 2026\t16 Jun 2026\tBY TRANSFER-C\t\t \t1,200.00\t6,500.50\n",
    "Axis, overdrawn": "Scheme: Cash Credit\nTran Date,CHQNO,PARTICULARS,DR,CR,BAL,SOL\n,,OPENING BALANCE,,,9000.00,\n"
    "15-06-2026,-,A, ,5000.50,3999.50,12\n,-,B,700, ,4699.50,12\n16-06-2026,-,C, ,1200,3499.50,12\n"
    ",,TRANSACTION TOTAL,700,6200.50,,\n",
    "Kotak, newest first": "Sl. No.,Transaction Date,Description,Chq / Ref No.,Amount,Dr / Cr,Balance,Dr / Cr\n"
    "1,16-06-2026,C,,1200,CR,6500.50,CR\n2,15-06-2026,B,,700,DR,5300.50,CR\n3,15-06-2026,A,,5000.50,CR,6000.50,CR\n",
    "marked amounts": "Date,Particulars,Amount,Balance\n"
    "15-Jun-26,A,5000.50 Cr,1000.50 Cr\n15-Jun-26,B,700 Dr,300.50 Cr\n16-Jun-26,C,1200 Cr,1500.50 Cr\n",
    "a side for the balance alone": "Date,Details,Amount,Balance,Dr/Cr\n"
    "15/06/26,A,5000.50,6000.50,Cr\n15/06/26,B,-700,5300.50,Cr\n16/06/26,C,1200,6500.50,Cr\n",
    "two sides": "Date,Details,Amount,Type,Balance,Dr/Cr\n"
    "15/06/26,A,5000.50,Credit,6000.50,Cr\n15/06/26,B,700,Debit,5300.50,Cr\n16/06/26,C,1200,Credit,6500.50,Cr\n",
    "headings of its own": "Date of Txn,Particular,Withdrawl,Amount Deposited (INR),Ledger Bal\n"
    "15/06/26 (14/06/26),A,,5000.50,6000.50\n15/06/26,B,700,,5300.50\n16/06/26,CLOSING BALANCE PAID BY C,,1200,6500.50\n"
    ",Total Amount,700,6200.50,\n17/06/26,Page 1 of 1\n",
    "a web page": "<html><table><tr><th>Date<th>Narration<th>Amount<tr><td>15/06/26<td><b>A</b> &amp; Co</td><td>5000.50"
    "<tr><td>15/06/26<td>B<td>-700<tr><td>16/06/26<td>C<td>1200</table>Thank you</html>",
    "signed": "Date;Name;Description;Amount\n2026-06-15;A;x;5000,50\n2026-06-15;B;y;-700,00\n2026-06-16;C;z;1200,00\n",
    "deposits only": "Date,Narration,Withdrawals,Deposits,Balance\n15/06/26,A,,5000.50,6000.50\n16/06/26,C,,1200,6500.50\n",
    "MT940": ":20:X\n:25:1234560042\n:28C:100001/1\n:60F:C260614INR1000,\n:61:2606150615C5000,50NTRFNONREF\n:86:A\n"
    ":61:2606150615D700,NTRFNONREF\n:86:B\n:61:2606160616C1200,NTRFNONREF\n:86:C\n:62F:C260616INR6500,50\n-\n",
    "OFX": "OFXHEADER:100\n<OFX><STMTRS><CURDEF>INR<ACCTID>90042<BANKTRANLIST>"
    "<STMTTRN><DTPOSTED>20260615000000[+5.5:IST]<TRNAMT>5000.50<FITID>1<NAME>A &amp; Co</STMTTRN>"
    "<STMTTRN><DTPOSTED>20260615<TRNAMT>-700<FITID>1<NAME>B</STMTTRN>"
    "<STMTTRN><DTPOSTED>20260616<TRNAMT>1200<FITID>1<MEMO><![CDATA[C]]></MEMO></STMTTRN></BANKTRANLIST></STMTRS></OFX>",
    "camt.053": '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt><Stmt>'
    + "".join(
        f'<Ntry><Amt Ccy="INR">{amount}</Amt><CdtDbtInd>{side}</CdtDbtInd><Sts><Cd>{status}</Cd></Sts>'
        f"<BookgDt><Dt>2026-06-{day}</Dt></BookgDt><NtryDtls><TxDtls><Amt Ccy='SEK'>0</Amt></TxDtls></NtryDtls></Ntry>"
        for amount, side, status, day in [
            ("5000.50", "CRDT", "BOOK", 15),
            ("700", "DBIT", "BOOK", 15),
            ("1200", "CRDT", "BOOK", 16),
            ("99", "CRDT", "PDNG", 16),
        ]
    )
    + "</Stmt></BkToCstmrStmt></Document>",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_its_credits_and_no_debit(name):
    statement = read(LAYOUTS[name])
    assert sorted(credits(statement)) == [(june(15), 5000.5), (june(16), 1200)]
    assert (statement.first_day, statement.last_day, statement.warnings) == (june(15), june(16), [])


def test_a_workbook_gives_its_account_its_period_and_each_credits_row():
    rows = [["A/C No", "XX 0042"], ["From 01/06/2026 To 20/06/2026"], ["Date", "Narration", "Debit", "Credit"]]
    statement = read(saved(workbook(A=[*rows, [june(15), "A", None, 50.5]])))
    assert (statement.account, statement.first_day, statement.last_day) == ("0042", june(1), june(20))
    assert [(line.row, line.amount) for line in statement.lines] == [(4, 5050)]


@pytest.mark.parametrize(
    "title",
    [
        "Account Statement from 01-06-26 to 20-06-26\nAccount No: 1234560042\n12 MG Road",
        "Account Branch: PUNE 411001\nA/C No.,1234 5678 0042,01-06-2026",
        "Statement of Account No - XXXXXX0042 for the period",
        "Transactions List - ACME (INR) - 000405000042",
    ],
)
def test_an_account_is_known_by_its_own_number_and_no_other_in_the_title(title):
    assert read(hdfc((june(15), "A", 10), title=[title])).account == "0042"


@pytest.mark.parametrize(("order", "day"), [("dmy", date(2026, 6, 5)), ("mdy", date(2026, 5, 6))])
def test_one_days_statement_is_read_as_the_firms_country_writes_dates(order, day):
    assert credits(read(hdfc((june(5), "A", 10)), usual_order=order)) == [(day, 10)]


def test_a_returned_deposit_is_kept_and_its_fee_is_not():
    debits = [
        "CHQ DEP RET-FUNDS INSUFFICIENT-412671",
        "CHQ DEP RET CHGS",
        "GST RETURN PAYMENT",
        "BRN-OW RTN CLG: REJECT:9",
    ]
    statement = read(hdfc(*((june(15), narration, -10 * place) for place, narration in enumerate(debits, 1))))
    assert credits(statement) == [(june(15), -10), (june(15), -40)]
    assert credits(read(LAYOUTS["MT940"].replace("D700", "RC700")))[1] == (june(15), -700)


def test_a_batch_in_camt_gives_each_payment():
    payments = "".join(
        f"<TxDtls><Amt>{amount}</Amt><RltdPties><Dbtr><Pty><Nm>{name}</Nm></Pty></Dbtr></RltdPties></TxDtls>"
        for name, amount in (("A", 1000), ("B", 200))
    )
    entry = f"<Amt Ccy='EUR'>1200</Amt><CdtDbtInd>CRDT</CdtDbtInd><BookgDt><Dt>2026-06-15</Dt></BookgDt><NtryDtls>{payments}"
    statement = read(
        f"<Document><BkToCstmrStmt><Stmt><Ntry>{entry}</NtryDtls></Ntry></Stmt></BkToCstmrStmt></Document>"
    )
    assert [(line.narration, line.amount) for line in statement.lines] == [("A", 100000), ("B", 20000)]


@pytest.mark.parametrize(
    ("name", "good", "bad", "cause"),
    [
        ("ICICI", "0.00,1200.00", "0.00,12OO", 'Row 5, column "Deposit Amount (INR )": "12OO" is not an amount'),
        ("ICICI", "0.00,1200.00", "0.00,1300.00", 'Row 5, column "Balance (INR )": "6500.50" is 100.00 away'),
        ("ICICI", "0.00,1200.00", ",", "Row 5 has a date and a narration, but no amount"),
        ("ICICI", "0.00,5000.50", ",", "Row 2 has a date and a narration, but no amount"),
        ("ICICI", "16/06/2026,-", "31/06/2026,-", "not a day in the calendar"),
        ("ICICI", "16/06/2026,-", "soon,-", '"soon" is not a date'),
        ("Axis, overdrawn", "Cash Credit", "Current", "debits may be headed as credits"),
        ("marked amounts", "700 Dr", "700", "gone the other way"),
        ("deposits only", "6500.50", "9500.50", "A line is missing"),
        ("signed", "-700", "700", "whether the money came in or went out"),
        ("signed", "Amount", "Colour", "does not look like a bank statement"),
        ("Kotak, newest first", "Sl. No.", "Vch Type", "from your books"),
        ("MT940", "C1200,", "Clots", "damaged"),
        ("OFX", "<TRNAMT>1200", "<TRNAMT>null", 'Transaction 3: "null" is not an amount'),
        ("OFX", "</OFX>", "", "cut short"),
        ("camt.053", ">1200<", "><", "Entry 3"),
        ("camt.053", "<Document", '<!DOCTYPE a [<!ENTITY b "c">]><Document', "cannot be read"),
    ],
)
def test_a_damaged_statement_is_refused_with_its_cause(name, good, bad, cause):
    with pytest.raises(BadFile) as caught:
        read(LAYOUTS[name].replace(good, bad))
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"%PDF-1.4", "Excel or CSV"), (bytes(MAX_STATEMENT_BYTES + 1), "5 MB")],
    ids=["pdf", "large"],
)
def test_a_file_that_cannot_be_a_statement_is_refused(content, cause):
    with pytest.raises(BadFile, match=cause):
        read(content)


@settings(max_examples=400)
@given(st.sampled_from(list(LAYOUTS)), st.integers(0, 600), st.integers(0, 9), st.text(',:<>/-0C"\n', max_size=3))
def test_any_damage_is_refused_or_gives_sound_lines(name, start, length, damage):
    content = LAYOUTS[name][:start] + damage + LAYOUTS[name][start + length :]
    with suppress(BadFile):
        for statement in read_statements(content.encode(), "statement", Options("INR")):
            assert all(
                line.amount > 0 and statement.first_day <= line.day <= statement.last_day for line in statement.lines
            )
