from ledger.models import BankLine, BankMatch, BankStatement
from tests.support.cast import day

PARAMETERS = {"line_id": BankLine, "statement_id": BankStatement}


def furnish(secret, party, owner):
    statement = BankStatement.objects.create(file_name=secret, format="table", first_day=day(-1), last_day=day(-1))
    facts = {"statement": statement, "date": day(-1), "amount": 700, "currency": "INR", "narration": secret, "key": 1}
    BankLine.objects.create(**facts)
    BankMatch.objects.create(line=BankLine.objects.create(state="matched", **facts), party=party, amount=700, key=1)
