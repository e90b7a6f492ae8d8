import json
import subprocess
import sys

import pytest

from config.cli import main

LIST = """Bill No,Party,Bill Date,Due On,Amount,Received,Paid On,Currency
1,Kaveri,01/04/2026,01/05/2026,8000,3000,09/05/2026,
2,KAVERI,02/04/2026,02/05/2026,100,100,,
3,Veldhaven,03/04/2026,03/05/2026,86.4192,,,EUR
CN1,Ojasvi,04/04/2026,,-250,,,
"""
OPTIONS = ["--currency", "inr", "--date-order", "dmy"]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "list.csv").write_text(LIST)
    return str(tmp_path / "list.csv")


def test_json_gives_what_an_import_would_load(path, capsys):
    assert main(["inspect", path, "--json", *OPTIONS]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "layout": "invoice_list",
        "invoices": 3,
        "open_invoices": 2,
        "customers": 3,
        "earliest_invoice_date": "2026-04-01",
        "invoice_open_by_currency": {"EUR": "86.42", "INR": "5000.00"},
        "unapplied_credit_by_currency": {"INR": "250.00"},
        "payments": 1,
        "received_by_currency": {"INR": "3000.00"},
        "warnings": [],
    }


def test_the_readable_summary_says_how_each_column_was_read(path, capsys):
    assert main(["inspect", path, *OPTIONS]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"Owed EUR 86.42, INR 5000.00", "Bill No number", "Paid On paid date"} <= set(lines)


@pytest.mark.parametrize(("options", "cause"), [([], "list.csv: Row 2"), (["--currency", "gold"], "not a currency")])
def test_bad_input_exits_2_with_the_cause(path, capsys, options, cause):
    assert main(["inspect", path, *options]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert cause in printed.err


def test_inspecting_a_file_does_not_import_django(path):
    script = "import sys; from config.cli import main; sys.exit(main(sys.argv[1:]) or 'django' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, "inspect", path, *OPTIONS], check=True, capture_output=True)
