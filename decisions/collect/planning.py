"""This module builds a day's plan, and keeps it up to date."""

from datetime import date, timedelta

from django.db.models import Max
from django.utils import timezone

from decisions.cases.recording import new_decision, record_decisions
from decisions.cases.settling import settle
from decisions.changes import PlanChange
from decisions.collect.accounts import gather_firm, gather_party
from decisions.collect.advice.advise import METHOD, Advice, advise
from decisions.collect.advice.answers import Headline, HoldKind
from decisions.collect.advice.drafts import own_subject, write_answer, write_draft
from decisions.collect.advice.headlines import headline_of
from decisions.collect.advice.inputs import Account, Baseline, Firm
from decisions.collect.advice.ranking import Candidate, choose_list
from decisions.collect.advice.unprompted import optional_request
from decisions.collect.models import Plan, PlanRow
from decisions.collect.outcomes import open_cases
from decisions.collect.queries import SECTIONS, choices_on, in_order, last_change, todays_plan
from decisions.forecasting.cash import weekly_chances
from decisions.forecasting.payments.forecast import PaymentModel
from decisions.models import Case, Decision, DeskName
from ledger.garbage import without_collecting
from ledger.queries.balances import PartyIds, of_parties
from tenants.changes import announce
from tenants.context import current_tenant, lock
from tenants.jobs.outbox import Handler

PLANS_KEPT = timedelta(days=45)  # Long enough to know who has waited longest. The decisions in them stay for good.
REPLAYS_KEPT = timedelta(days=2)

Standing = PlanRow.Standing
ADVISED_FIELDS = (
    *("decision", "standing", "is_routine", "stake", "days_overdue"),
    *("reason", "summary", "weekly_chances", "draft"),
)


def find_or_start_plan(as_of: date) -> Plan:
    return Plan.objects.get_or_create(as_of=as_of, replay=as_of != current_tenant().today())[0]


@without_collecting()
def build_plan(as_of: date, *, model: PaymentModel | None = None) -> Plan:
    """Advise on everyone. The list is ranked afresh only if nobody has started on it."""
    lock(f"plan {as_of}")
    plan = find_or_start_plan(as_of)
    plan.last_change = last_change()
    firm, accounts = gather_firm(as_of, model=model)
    advice = _write_rows(plan, firm, accounts, considered=None)
    if plan.replay or not choices_on(as_of).exists():
        _rank(plan, advice)
    else:
        _unlist_routine(plan)
        top_up(plan)
    plan.baseline, plan.built_at = firm.baseline.model_dump(mode="json"), timezone.now()
    plan.save()
    if not plan.replay:
        announce(PlanChange.TODAYS_LIST_CHANGED)
        announce(PlanChange.TODAYS_PLAN_UPDATED)
    return plan


def revisit(party_id: int, *, wait: bool = True, in_place_of: Handler | None = None) -> bool:
    """Bring one customer's row in today's plan up to date. Without `wait`, it returns False if the plan is busy.

    `in_place_of` is a job that the caller's own change has queued for the same work, which is then not done twice.
    """
    today = current_tenant().today()
    if not lock(f"plan {today}", wait=wait):
        return False
    if plan := todays_plan():
        if in_place_of:
            in_place_of.cancel(party_id)
        firm, accounts = gather_party(today, party_id, Baseline.model_validate(plan.baseline))
        _write_rows(plan, firm, accounts, considered=[party_id])
        top_up(plan)
        announce(PlanChange.TODAYS_PLAN_UPDATED)
    elif wait:
        # A request can get here, just after midnight, so borrow the last model. The morning's job fits a new one.
        last = Plan.objects.filter(replay=False, built_at__isnull=False).order_by("as_of").last()
        build_plan(today, model=Baseline.model_validate(last.baseline).model if last else None)
    return True


def top_up(plan: Plan, *, extra: int | None = None) -> None:
    """Add waiting customers to the end of the list: up to its usual size, or `extra` more."""
    lock(f"plan {plan.as_of}")
    listed = plan.rows.aggregate(last=Max("position", default=0))["last"]
    room = current_tenant().daily_list_size - listed if extra is None else extra
    waiting = list(in_order(plan.rows.filter(SECTIONS["waiting"]))[: max(room, 0)])
    for position, row in enumerate(waiting, start=listed + 1):
        row.position = position
    if PlanRow.objects.bulk_update(waiting, ["position"]):
        announce(PlanChange.TODAYS_LIST_CHANGED)


def _write_rows(plan: Plan, firm: Firm, accounts: dict[int, Account], *, considered: PartyIds) -> dict[int, Advice]:
    advice = {party: advise(account, firm) for party, account in accounts.items()}
    if not plan.replay:
        settle(DeskName.COLLECT, plan.as_of, considered)
    subjects = {party: advised.about for party, advised in advice.items()}
    cases = open_cases(subjects, considered=considered, as_of=plan.as_of, replay=plan.replay)
    decisions = record_decisions(
        {cases[party]: _as_decision(advised) for party, advised in advice.items()}, as_of=plan.as_of
    )
    rows = []
    for party, advised in advice.items():
        row = PlanRow(plan=plan, party_id=party, decision=decisions[cases[party]], standing=_standing(advised))
        row.stake, row.days_overdue, row.reason = advised.stake, advised.days_overdue, advised.reason
        row.summary = _headline(advised, accounts[party], firm).model_dump(mode="json")
        row.is_routine = bool((care := accounts[party].care) and care.by != "person")
        row.weekly_chances = [weekly_chances(outlook) for outlook in advised.outlooks]
        row.draft = _draft(advised, accounts[party], firm)
        rows.append(row)
    PlanRow.objects.bulk_create(
        rows,
        batch_size=500,
        update_conflicts=True,
        unique_fields=["plan", "party"],
        update_fields=ADVISED_FIELDS,
    )
    settled = of_parties(plan.rows.all(), considered).exclude(party__in=advice)
    settled.update(standing=Standing.SETTLED, stake=0, days_overdue=0, reason="Nothing is owed now.", draft="")
    return advice


def _headline(advice: Advice, account: Account, firm: Firm) -> Headline:
    more = {
        "care": account.care,
        "is_optional": optional_request(account, firm, advice.situation.hold) is not None,
        "own_subject": "" if advice.situation.to_send else own_subject(account, firm, advice.with_memory.tone),
    }
    return headline_of(advice).model_copy(update=more)


def _draft(advice: Advice, account: Account, firm: Firm) -> str:
    to = advice.situation.addressee
    if advice.situation.to_send:
        return write_answer(account, firm, to=to)
    return "" if _standing(advice) == Standing.HELD else write_draft(account, firm, advice.with_memory.tone, to=to)


def _as_decision(advice: Advice) -> Decision:
    return new_decision(
        METHOD,
        situation=advice.situation,
        figures_alone=advice.figures_alone,
        with_memory=advice.with_memory,
        adjustments=advice.adjustments,
        steps=advice.steps,
    )


def _standing(advice: Advice) -> Standing:
    if (hold := advice.situation.hold) is None:
        return Standing.CHASE
    return Standing.VERY_OLD if hold.kind == HoldKind.VERY_OLD else Standing.HELD


def _rank(plan: Plan, advice: dict[int, Advice]) -> None:
    earlier = PlanRow.objects.filter(plan__replay=False, plan__as_of__lt=plan.as_of, position__isnull=False)
    last_listed = {} if plan.replay else dict(earlier.values_list("party").annotate(Max("plan__as_of")))
    routine = set(plan.rows.filter(is_routine=True, standing=Standing.CHASE).values_list("party", flat=True))
    candidates = [
        Candidate(
            party, advised.stake, advised.call_back_due or bool(advised.situation.to_send), last_listed.get(party)
        )
        for party, advised in advice.items()
        if (advised.situation.hold is None and party not in routine) or advised.situation.to_send
    ]
    plan.rows.exclude(position=None).update(position=None)
    for position, party in enumerate(choose_list(candidates, current_tenant().daily_list_size), start=1):
        plan.rows.filter(party=party).update(position=position)


def _unlist_routine(plan: Plan) -> None:
    """Take off a list that has been started those whom the schedule has since taken over, and close the gaps."""
    worked = choices_on(plan.as_of).values("decision__case__party")
    listed = plan.rows.filter(SECTIONS["today"])
    if listed.filter(is_routine=True, standing=Standing.CHASE).exclude(party__in=worked).update(position=None):
        rows = list(in_order(listed).only("plan"))
        for position, row in enumerate(rows, start=1):
            row.position = position
        PlanRow.objects.bulk_update(rows, ["position"])


def forget_old_plans() -> None:
    Plan.objects.filter(replay=False, as_of__lt=current_tenant().today() - PLANS_KEPT).delete()
    old_replays = Plan.objects.filter(replay=True, built_at__lt=timezone.now() - REPLAYS_KEPT)
    Case.objects.filter(desk=DeskName.COLLECT, replay_of__in=old_replays.values("as_of")).delete()
    old_replays.delete()
