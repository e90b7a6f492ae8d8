import csv
import io
import json

from config.cli import main
from tests.forecasting.ledgers import invent

HEADINGS = "invoice_number,customer,issue_date,due_date,amount,currency,paid_date\n"


def run(tmp_path, capsys, rows, command, *options):
    (tmp_path / "list.csv").write_text(HEADINGS + "\n".join(rows))
    assert main([*command.split(), str(tmp_path / "list.csv"), *options]) == 0
    return capsys.readouterr().out


def test_predict_lists_what_was_open_on_the_day_and_writes_no_formula(tmp_path, capsys):
    rows = [
        '007,"Rao, Sons & Co",2026-01-05,,10,INR,2026-03-01',
        "-12,=1+1,2026-01-06,2026-02-20,10,INR,",
        "9,Later,2026-02-02,2026-03-01,10,INR,",
    ]
    printed = list(csv.reader(io.StringIO(run(tmp_path, capsys, rows, "predict payments", "--as-of", "2026-01-31"))))
    assert [row[:2] for row in printed[1:]] == [["007", "Rao, Sons & Co"], ["-12", "'=1+1"]]
    assert printed[1][2] >= "2026-02-04"


def test_backtest_prints_a_table_or_json(tmp_path, capsys):
    rows = [
        f"{each.number},Buyer {each.party_id},{each.issue_date},{each.due_date},10,INR,{each.paid_on}"
        for each in invent(90, 5)
    ]
    assert "Average delay" in run(tmp_path, capsys, rows, "backtest")
    assert json.loads(run(tmp_path, capsys, rows, "backtest", "--json"))["rows"][0]["customer"].startswith("Buyer")
