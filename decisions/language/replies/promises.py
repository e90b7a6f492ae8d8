"""Decides whether a reply commits to pay by a day. A doubtful one does not: a false promise stops the chasing."""

import re
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from decisions.language.replies.lexicon import says, without

DAY = re.compile(r"DATE:([\d-]+)")
NOW = re.compile(r"NOW:([\d-]+)")
SUM = re.compile(r"SUM:([\d.]+)")


class Promise(NamedTuple):
    day: date
    amount: Decimal | None


def find_promise(statements: list[list[str]], *, claims_paid: bool) -> Promise | None:
    """The first instalment, where there are several."""
    clauses = [clause for statement in statements for clause in statement]
    firm = [is_firm for statement in statements for is_firm in _firmness(statement)]
    undertaken = any(is_firm and undertakes(clause) for clause, is_firm in zip(clauses, firm, strict=True))
    promises: dict[bool, list[Promise]] = {False: [], True: []}
    for index, clause in enumerate(clauses):
        before = clauses[index - 1] if index else " "
        after = clauses[index + 1] if index + 1 < len(clauses) else " "
        if not firm[index] or (says("retraction", after) and not DAY.search(after)):
            continue
        if claims_paid and says("arrival", clause) and not says("remainder", clause) and not SUM.search(clause):
            continue
        day = None
        if undertakes(clause):
            day = _day(clause) or _borrowed_day(clause, before)
        elif says("asks_time", clause) and not says("negation", clause):
            day = _named_day(clause) if undertaken else None
        elif _is_bare(clause) and _bare_day_is_promise(clause, before, after, claims_paid=claims_paid):
            day = _day(clause) if says("deadline", clause) else _named_day(clause)
        if day:
            promises[says("remainder", clause)].append(Promise(day, _amount(clause) or _amount_beside(before, after)))
    # In "half on 5 August, the rest on the 20th", the 20th is August's, so the rest is never taken first.
    return min(promises[False] or promises[True], key=lambda found: (found.day, found.amount is None), default=None)


def undertakes(clause: str) -> bool:
    """Whether the buyer says here that they will pay, whatever the day."""
    if any(says(name, clause) for name in ("negation", "past_intention", "others_paying", "question")):
        return False
    if says("will_pay", clause):
        return not says("talks_of_paying", clause)
    if says("money", clause) and says("future", clause):
        return not (says("other_action", clause) or says("talks_of_paying", clause))
    if says("will_do", clause):
        return not is_other_business(clause)
    # No list holds every verb. In answer to a reminder, a day beside money is a payday unless shown otherwise.
    presumed = says("about_paying", clause) and DAY.search(clause) is not None
    return presumed and not any(says(name, clause) for name in ("past", "takes_a_day", "talks_of_paying", "no_payday"))


def is_other_business(clause: str) -> bool:
    """ "Will send" and "bhej diya" are about money, unless something else is named."""
    return says("other_action", clause) or (says("other_thing", clause) and not says("money", clause))


def _firmness(statement: list[str]) -> list[bool]:
    """A doubt about one day leaves another day standing. A doubt with no day, or a condition, covers them all."""
    doubts = [says("doubt", clause) for clause in statement]
    # "On the 4th, once we reopen" names its day. "Within a week, once we reopen" does not.
    waits = any(says("awaited", clause) for clause in statement)
    covers_all = any(
        says("condition", clause) or (doubt and not DAY.search(clause) and not says("own_subject", clause))
        for clause, doubt in zip(statement, doubts, strict=True)
    )
    return [
        not (doubt or covers_all or (waits and not says("fixed_day", without("awaited_day", clause))))
        for clause, doubt in zip(statement, doubts, strict=True)
    ]


def _is_bare(clause: str) -> bool:
    """Such as "rest by Friday sir", which has no verb and can only be about paying."""
    return not without("filler", clause).strip()


def _bare_day_is_promise(clause: str, before: str, after: str, *, claims_paid: bool) -> bool:
    if undertakes(before) or undertakes(after) or says("remainder", clause):
        return True
    # In "will confirm, by Monday" the day belongs to the clause beside it.
    taken = any(says("takes_a_day", beside) and not DAY.search(beside) for beside in (before, after))
    return not claims_paid and (not taken or says("money", clause))


def _named_day(clause: str) -> date | None:
    found = DAY.search(without("not_a_payday", clause))
    return date.fromisoformat(found[1]) if found else None


def _day(clause: str) -> date | None:
    if DAY.search(without("document_date", clause)):
        return _named_day(clause)
    found = NOW.search(clause)
    return date.fromisoformat(found[1]) if found and not says("vague_time", clause) else None


def _borrowed_day(clause: str, before: str) -> date | None:
    if any(says(name, before) for name in ("negation", "doubt", "others_paying", "past_intention")):
        return None
    linked = says("same_time", clause) or says("visit", before)
    return _named_day(before) if linked and not DAY.search(clause) else None


def _amount(clause: str) -> Decimal | None:
    found = SUM.search(without("not_promised_sum", clause))
    return Decimal(found[1]) if found else None


def _amount_beside(*clauses: str) -> Decimal | None:
    undated = (clause for clause in clauses if not DAY.search(clause) and not says("remainder", clause))
    return next(filter(None, (_amount(clause) for clause in undated if undertakes(clause) or _is_bare(clause))), None)
