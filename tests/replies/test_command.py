import json

import pytest

from config.cli import main

GOOD = '{"text": "कल 5k दे दूँगा\u2028", "received": "2026-03-11"}\n'


@pytest.fixture
def path(tmp_path):
    return tmp_path / "replies.jsonl"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_reply_gets_one_line(path, capsys, encoding):
    path.write_text(GOOD + '\n{"text": "bank server down", "received": "2026-03-11T23:50:00+05:30"}', encoding)
    assert main(["read-replies", str(path)]) == 0
    point = {"kind": "promise", "date": "2026-03-12", "amount": "5000"}
    assert [json.loads(line) for line in capsys.readouterr().out.splitlines()] == [
        {"kind": "promise", "date": "2026-03-12", "amount": "5000", "reason": None, "points": [point], "flags": []},
        {"kind": "delay", "date": None, "amount": None, "reason": "bank", "points": [], "flags": []},
    ]


def test_with_what_is_owed_shares_are_worked_out_and_other_news_is_flagged(path, capsys):
    reply = {"text": "Half on Monday. Raju has left the company.", "received": "2026-03-11", "owed": "900.50"}
    path.write_text(json.dumps(reply))
    assert main(["read-replies", str(path)]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["points"] == [{"kind": "promise", "date": "2026-03-16", "amount": "450.25"}]
    assert answer["flags"] == ["new_contact"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("will pay", "is not a JSON object"),
        ('{"text": "ok", "received": "2026-03-11", "owed": "lots"}', "is not an amount"),
        ("[]", "is not a JSON object"),
        ('{"received": "2026-03-11"}', 'needs "text"'),
        ('{"text": "ok", "received": 5}', 'needs "received"'),
        ('{"text": "ok", "received": "soon"}', "is not a date"),
        ('{"text": "ok", "received": "03/04/2026"}', "could be two days"),
        (json.dumps({"text": "a" * 4001, "received": "2026-03-11"}), "more than 4,000 characters"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_printed(path, capsys, line, cause):
    path.write_text(GOOD + line, "utf-8")
    assert main(["read-replies", str(path)]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert f"{path}: Line 2 " in printed.err
    assert cause in printed.err
