from django.http import HttpResponse

from decisions.cases.desks import Desk, Draft, NotNowError, Sent, register
from decisions.collect import actions
from decisions.collect.models import PlanRow
from decisions.collect.outcomes import endings, score
from decisions.collect.queries import todays_row
from decisions.collect.replies.actions import forget_unplaced
from decisions.collect.replies.fitting import AccountOnDay
from decisions.collect.schedule.sending import renew
from decisions.collect.sendable import cleared_draft, fresh_row
from decisions.collect.unseen import news_since
from decisions.collect.views.updates import updated_row
from decisions.models import Choice, Decision, DeskName
from decisions.sending.models import Message
from ledger.actions.credits import record_receipt, spread
from ledger.models import Channel, Party
from ledger.money import to_minor
from tenants.access import FirmRequest
from tenants.context import current_tenant, lock


def _row(decision: Decision) -> PlanRow:
    row = todays_row(decision.case.about)
    if row is None or row.decision_id != decision.pk:
        raise NotNowError("This decision is not in today's plan.")
    return row


def _reminded(decision: Decision, sent: Sent) -> None:
    channel = Channel(sent["channel"]) if "channel" in sent else None
    actions.mark_done(row=_row(decision), channel=channel, note=sent["note"])


def _paid(decision: Decision, sent: Sent) -> None:
    party = decision.case.party
    assert party
    currency = sent.get("currency") or AccountOnDay(party, sent["date"]).currency
    paid = Sent(party=party, amount=to_minor(sent.needed("amount"), currency), currency=currency)
    record_receipt(day=sent["date"], reference=sent["reference"], shares=spread(**paid), **paid)
    if row := todays_row(party.pk):
        actions.record_choice(row=row, kind=Choice.Kind.PAYMENT)


@register
class Collect(Desk):
    name, home, position = DeskName.COLLECT.value, "plan", 1
    effects = {
        "do_not_chase": "do not chase them",
        "gentle": "keep the tone gentle",
        "firm": "use a firm tone, at least",
        "call": "call them",
        "email": "write by e-mail",
    }
    choices = {
        "done": _reminded,
        "no_answer": lambda decision, _: actions.mark_no_answer(row=_row(decision)),
        "call_back": lambda decision, sent: actions.call_back(row=_row(decision), on=sent.needed("until")),
        "never_chase": lambda decision, sent: actions.never_chase(row=_row(decision), reason=sent.needed("note")),
    }
    outcomes = {"paid": _paid}
    money_fields = ("open_amount", "overdue_amount", "unapplied", "disputed", "withheld", "claimed", "deferred")
    reopens = False  # A debt that comes back gets a new case.
    endings, score = staticmethod(endings), staticmethod(score)
    scoreboard, unit = "collect/scored.html", "days"
    offers_statement, rests_on, stopped_if = True, "figures", "they pay or are put on hold"

    def lock(self) -> None:
        lock(f"plan {current_tenant().today()}")

    def erase(self, parties: list[int]) -> None:
        forget_unplaced(parties)

    def cleared_draft(self, party_id: int, *, figures: str) -> Draft:
        return cleared_draft(fresh_row(party_id), figures=figures)

    def renew_scheduled(self, message: Message) -> None:
        renew(message=message)

    def news_since(self, message: Message) -> str:
        return news_since(message)

    def record_contact(self, *, party: Party, decision: Decision, channel: Channel, note: str = "") -> None:
        actions.mark_done(row=PlanRow(party=party, decision=decision), channel=channel, note=note)

    def after_message(self, request: FirmRequest, party_id: int) -> HttpResponse:
        return updated_row(request, party_id)
