"""What a customer's promises change: the first of memory's sources, the record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from decisions.adjustments import Adjustment, Evidence
from decisions.collect.advice.answers import TONES, Tone
from decisions.collect.advice.figures import Stance, expected, in_focus
from decisions.collect.advice.inputs import Account, Firm
from decisions.forecasting.conditional import Basis, Forecast
from decisions.forecasting.outlook import Outlook
from ledger.promises import LIVE, MISSED, Status, Verdict
from ledger.wording import counted

# A customer's rates start from the firm's, worth this many promises, so that one case is never a pattern.
# The firm's start from the two assumptions below, in the same way.
PRIOR_PROMISES = 2
ASSUMED_KEEP_RATE = 0.7
ASSUMED_SLIP_DAYS = 14
LONGEST_SLIP_DAYS = 45  # One promise left hanging for a year should not push every later date out by months.
PATTERN_PROMISES = 2
UNRELIABLE_BELOW = 0.5
RELIABLE_FROM = 0.75
LATEST_PROMISES = 10  # Only these count, so that a customer can live a bad year down.


@dataclass(frozen=True)
class Tally:
    judged: int
    kept: float  # A part-kept promise counts for the share that was paid in time.
    missed: int
    days_slipped: int


def judged(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return [verdict for verdict in verdicts if verdict.status in (Status.KEPT, *MISSED)][-LATEST_PROMISES:]


def tally(verdicts: Sequence[Verdict], as_of: date) -> Tally:
    missed = [verdict for verdict in verdicts if verdict.status in MISSED]
    shares = [verdict.paid_in_time / verdict.terms.amount if verdict.status in MISSED else 1 for verdict in verdicts]
    slips = [min(verdict.days_slipped(as_of), LONGEST_SLIP_DAYS) for verdict in missed]
    return Tally(len(verdicts), sum(shares), len(missed), sum(slips))


def _shrunk(total: float, count: int, prior: float) -> float:
    return (total + PRIOR_PROMISES * prior) / (count + PRIOR_PROMISES)


class PromiseRecord:
    def __init__(self, account: Account, firm: Firm) -> None:
        self.account, self.firm = account, firm
        self.verdicts = judged(account.promises)
        self.own = own = tally(self.verdicts, firm.as_of)
        everyone = firm.baseline
        firm_rate = _shrunk(everyone.promises_kept, everyone.promises_judged, ASSUMED_KEEP_RATE)
        firm_slip = _shrunk(everyone.days_slipped, everyone.promises_missed, ASSUMED_SLIP_DAYS)
        self.keep_rate = _shrunk(own.kept, own.judged, firm_rate)
        self.slip = max(round(_shrunk(own.days_slipped, own.missed, firm_slip)), 1)
        self.unreliable = own.missed >= PATTERN_PROMISES and self.keep_rate < UNRELIABLE_BELOW
        self.reliable = own.judged - own.missed >= PATTERN_PROMISES and self.keep_rate >= RELIABLE_FROM

    @property
    def summary(self) -> str:
        """Such as "Kept 1 of 4 promises"; empty when none has fallen due."""
        own = self.own
        return f"Kept {own.judged - own.missed} of {counted(own.judged, 'promise')}" if own.judged else ""

    def adjust(self, stance: Stance) -> tuple[Stance, list[Adjustment]]:
        live = [verdict for verdict in self.account.promises if verdict.status in LIVE]
        forecasts = self._trusting(live[-1], stance.forecasts) if live else self._doubting(stance.forecasts)
        channel = "call" if self.unreliable else stance.channel
        adjusted = Stance(forecasts, channel, self._tone(stance.tone))
        evidence = tuple(self._evidence(verdict) for verdict in reversed(self.verdicts + live))
        adjustments = [
            Adjustment(source="record", moved=moved, change=change, because=because, evidence=evidence)
            for moved, change, because in self._explain(stance, adjusted, live)
        ]
        return adjusted, adjustments

    def _doubting(self, forecasts: list[Forecast]) -> list[Forecast]:
        """With no date promised, past slips push the date out, by more as they add up."""
        days = round(self.slip * (self.own.judged - self.own.kept) / (self.own.judged + PRIOR_PROMISES))
        return [replace(forecast, outlook=forecast.outlook.delayed(days)) for forecast in forecasts]

    def _trusting(self, promise: Verdict, forecasts: list[Forecast]) -> list[Forecast]:
        """The promised money comes on its day as often as they keep their word, and otherwise slips as theirs does."""
        wait = (promise.terms.due_date - self.firm.as_of).days
        on_time = Outlook.on_day(wait)
        late = Outlook.blend([(Outlook.on_day(wait + days), 1) for days in range(1, 2 * self.slip)])
        unpaid = promise.terms.amount - promise.paid_in_time
        adjusted = []
        for item, forecast in zip(self.account.items, forecasts, strict=True):
            covered = min(unpaid, item.open_amount) if item.currency == promise.terms.currency else 0
            unpaid -= covered
            if 2 * covered >= item.open_amount:
                # A missed date is as often the old pace resumed as a short slip.
                missed = Outlook.blend([(late, 1), (forecast.outlook.delayed(max(wait, 0)), 1)])
                outlook = Outlook.blend([(on_time, self.keep_rate), (missed, 1 - self.keep_rate)])
                forecast = Forecast(outlook, Basis.OWN)
            adjusted.append(forecast)
        return adjusted

    def _tone(self, tone: Tone) -> Tone:
        step = TONES.index(tone)
        oldest_issued = min(item.issue_date for item in in_focus(self.account, self.firm))
        latest = self.verdicts[-1] if self.verdicts else None
        if self.unreliable:
            step = max(step + 1, TONES.index("firm"))
        elif latest and latest.status in MISSED:
            # Not a pattern, but a fact about this very debt.
            step += latest.terms.made_on >= oldest_issued and not latest.paid_in_full_on
        elif self.reliable:
            step = max(step - 1, 0)
        return TONES[step]

    def _explain(self, before: Stance, after: Stance, live: list[Verdict]) -> Iterator[tuple[str, str, str]]:
        record = self.summary or "None of their promises has fallen due yet"
        days = (expected(after, self.account, self.firm).day - expected(before, self.account, self.firm).day).days
        if days:
            if live:
                because = f"Promised to pay by {self.firm.day(live[-1].terms.due_date)}. {record}."
            else:
                because = f"{record}, and a missed date slips by about {counted(self.slip, 'day')}."
            yield "expected date", f"{counted(abs(days), 'day')} {'later' if days > 0 else 'sooner'}", because
        if after.tone != before.tone:
            pattern = self.unreliable or TONES.index(after.tone) < TONES.index(before.tone)
            because = f"{record}." if pattern else "They missed the date they gave for this debt."
            yield "tone", f"{after.tone} instead of {before.tone}", because
        if after.channel != before.channel:
            yield "channel", "a call instead of a message", f"{record}, and a message is easy to put off."

    def _evidence(self, verdict: Verdict) -> Evidence:
        terms, firm = verdict.terms, self.firm
        text = f"Promised {firm.money(terms.amount, terms.currency)} by {firm.day(terms.due_date)}: {verdict.status}"
        if verdict.status in MISSED:
            late = counted(verdict.days_slipped(firm.as_of), "day")
            text += f", and paid {late} later" if verdict.paid_in_full_on else ", and not yet paid in full"
        return Evidence(record=f"promise-{terms.id}", day=terms.made_on, text=f"{text}. {terms.note}".strip())
