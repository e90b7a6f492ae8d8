"""The advice on one order: from figures alone, then with memory, the relationship and the firm's rules in turn."""

from dataclasses import dataclass, replace
from datetime import timedelta
from fractions import Fraction

from decisions.adjustments import Adjustment
from decisions.collect.advice.from_memory.promise_record import LONGEST_DOUBT_DAYS, PRIOR_PROMISES
from decisions.collect.advice.from_memory.slips import slip_of
from decisions.credit.advice import signs
from decisions.credit.advice.answers import Answer, Balance, Expected, Situation, Terms, Verdict
from decisions.credit.advice.figures import STOPPED_DAYS, Position, Stance
from decisions.credit.advice.inputs import Account, Firm
from decisions.credit.advice.limits import most_owed
from decisions.forecasting.outlook import Basis
from decisions.forecasting.payments.forecast import forecast
from ledger.rules.positions import OpenItem
from ledger.wording import counted
from memory.playbook.rules import Guidance, customer_figures, in_force, tips

METHOD = "steps-of-caution-1"
MOST_EASED = 2  # Steps, so that goodwill never lets an order go to someone months overdue with nothing down.
STRETCH = 2  # With no limit, credit stops at this many times the most that they have owed.
HALF = Fraction(1, 2)
# What a rule of the playbook can do. The first that applies wins.
EFFECTS = {
    "hold_orders": "hold their orders",
    "whole_advance": "take the whole order in advance",
    "half_advance": "take at least half in advance",
    "dispatch": "dispatch, within their limit",
}


@dataclass(frozen=True)
class Advice:
    situation: Situation
    figures_alone: Answer
    with_memory: Answer
    adjustments: list[Adjustment]


def advise(amount: int, account: Account, firm: Firm) -> Advice:
    """Advise on an order of that value, in minor units of the firm's currency."""
    position = Position(amount, account, firm)
    plain, reasons = position.from_figures()
    working = _Working(position, plain)
    found = [*signs.remembered(account, firm), *signs.relationship(amount, account, firm)]
    working.stand_in_for_limit()
    for sign in sorted(found, key=lambda sign: sign.steps < 0):  # What is against them first, so that it can be eased.
        working.heed(sign)
    figures = customer_figures(
        account.party_id,
        items=account.items,
        history=account.history,
        promises=account.promises,
        currency=firm.currency,
        as_of=firm.as_of,
    )
    rules = in_force(firm.guidance, figures)
    if rule := next((rules[effect] for effect in EFFECTS if effect in rules), None):
        working.follow(rule)
    if has_stopped := position.has_stopped_paying():
        reasons.append(f"No payment of theirs is on record for {STOPPED_DAYS} days, so no date can be given.")
    expected = None if has_stopped else _expected(amount, account, firm)
    terms, is_held_by_rule = position.terms(working.stance), "hold_orders" in rules
    way_out = position.way_out_of_hold() if terms.verdict == Verdict.HOLD and not is_held_by_rule else ()
    informed = Answer(
        terms=terms,
        reasons=(*reasons, *way_out),
        expected=expected and working.delayed(expected),
        on_credit_after=working.on_credit_after(),
        tips=tips(firm.guidance, figures),
    )
    alone = Answer(terms=position.terms(plain), reasons=tuple(reasons), expected=expected)
    return Advice(_situation(position), alone, informed, working.adjustments)


class _Working:
    """Moves the stance one sign at a time, and records an adjustment for each."""

    def __init__(self, position: Position, plain: Stance) -> None:
        self.position, self.plain, self.stance = position, plain, plain
        self.adjustments: list[Adjustment] = []
        self.heeded: list[signs.Sign] = []
        self.floor = plain.least_advance

    def stand_in_for_limit(self) -> None:
        """Keep a customer with no limit from getting far more credit than they have ever had."""
        position, account, firm = self.position, self.position.account, self.position.firm
        if account.limit is not None:
            return
        would_owe = position.committed + position.amount
        # A balance that the books only state has no bills in the history.
        if most := max(most_owed(account.history, firm.currency), account.balance(firm.currency)):
            advance = would_owe - STRETCH * most
            because = f"They have no limit, and would owe over twice their highest balance, of {firm.money(most)}."
        else:
            advance = position.share_in_advance(HALF)
            because = f"They have never had credit from you in {firm.currency}."
            if firm.usual_bill and would_owe - firm.usual_bill > advance:
                advance = would_owe - firm.usual_bill
                because += f" It should start at no more than your usual bill, {firm.money(firm.usual_bill)}."
        if advance > 0:
            self.floor = advance
            self._move(replace(self.stance, least_advance=advance), signs.Sign("record", "size", 1, because))

    def heed(self, sign: signs.Sign) -> None:
        eased = sum(each.steps < 0 for each in self.heeded)
        if sign.steps > 0 or (self.stance.steps and eased < MOST_EASED):
            self.heeded.append(sign)
            self._move(replace(self.stance, steps=self.stance.steps + sign.steps), sign)

    def follow(self, rule: Guidance) -> None:
        """Apply a rule of the playbook. No rule lifts the limit, or a hold that no payment would."""
        stance = self.stance
        if rule.effect == "hold_orders":
            stance = replace(stance, must_hold=True)
        elif rule.effect == "dispatch":
            stance = replace(self.plain, steps=0)
        else:
            asked = self.position.share_in_advance(HALF if rule.effect == "half_advance" else Fraction(1))
            stance = replace(stance, least_advance=max(stance.least_advance, asked))
        if change := self._change(stance):
            self.adjustments.append(
                Adjustment(source="rule", moved="terms", change=change, because=rule.because, evidence=())
            )
        self.stance = stance

    def delayed(self, expected: Expected) -> Expected:
        """Push the date out by what their promises have slipped, as far as that has helped this firm's forecasts."""
        firm = self.position.firm
        ended = signs.judged_promises(self.position.account, firm)
        slip = sum(slip_of(each, firm.as_of) for each in ended) / (len(ended) + PRIOR_PROMISES)
        if not (days := round(min(slip, LONGEST_DOUBT_DAYS) * firm.trust_in_slips)):
            return expected
        change, because = f"{counted(days, 'day')} later", "Their money has come after the dates that they gave."
        self.adjustments.append(
            Adjustment(source="record", moved="expected date", change=change, because=because, evidence=())
        )
        later = {name: getattr(expected, name) + timedelta(days) for name in ("day", "earliest", "latest")}
        return expected.model_copy(update=later)

    def on_credit_after(self) -> dict[str, float]:
        """Return the share on credit by the record alone, and then with precedents. Rules are not memory."""
        after = {}
        for stage, sources in {"record": ("record",), "precedents": ("record", "precedents")}.items():
            steps = max(self.plain.steps + sum(each.steps for each in self.heeded if each.source in sources), 0)
            terms = self.position.terms(replace(self.plain, steps=steps, least_advance=self.floor))
            after[stage] = terms.on_credit(self.position.amount) / max(self.position.amount, 1)
        return after

    def _move(self, stance: Stance, sign: signs.Sign) -> None:
        change = self._change(stance) or ("counts against them" if sign.steps > 0 else "counts for them")
        self.adjustments.append(
            Adjustment(
                source=sign.source, moved=sign.about, change=change, because=sign.because, evidence=sign.evidence
            )
        )
        self.stance = stance

    def _change(self, stance: Stance) -> str:
        before, after = self.position.terms(self.stance), self.position.terms(stance)
        return "" if before == after else f"{self._named(after)} instead of {self._named(before)}"

    def _named(self, terms: Terms) -> str:
        is_advance = terms.verdict == Verdict.ADVANCE
        return f"{self.position.firm.money(terms.advance)} in advance" if is_advance else terms.verdict


def _expected(amount: int, account: Account, firm: Firm) -> Expected | None:
    if firm.model is None:
        return None
    today, due = firm.as_of, firm.as_of + timedelta(account.credit_days)
    bill = OpenItem(0, account.party_id, "", today, due, False, firm.currency, amount)
    (found,) = forecast(firm.model, [bill], account.history, today)
    earliest, day, latest = (today + timedelta(days) for days in found.outlook.days_until(0.1, 0.5, 0.9))
    return Expected(day=day, earliest=earliest, latest=latest, is_guess=found.basis == Basis.GUESS)


def _situation(position: Position) -> Situation:
    account, firm = position.account, position.firm
    past_due = (item for item in account.items if item.days_overdue(firm.as_of) > 0)
    others = {*(item.currency for item in account.items), *+account.unapplied} - {firm.currency}
    return Situation(
        amount=position.amount,
        currency=firm.currency,
        balance=account.balance(firm.currency),
        overdue=sum(item.open_amount for item in past_due if item.currency == firm.currency),
        unbilled=account.unbilled,
        limit=account.limit,
        other_balances=tuple(Balance(currency=each, total=account.balance(each)) for each in sorted(others)),
        books_date=account.books_date,
        books_are_stale=account.books_are_stale,
        awaits_memory=signs.awaits_memory(account, firm),
    )
