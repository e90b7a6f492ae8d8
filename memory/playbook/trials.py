"""Trying an entry against one party before it is published."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from ledger.models import Party
from memory import gateway
from memory.models import Banks
from memory.playbook.changes import SyncChange
from memory.playbook.matching import measure_baselines, score_plays
from memory.playbook.models import Trial
from memory.playbook.queries import keep_plays, party_figures
from memory.playbook.rules import Guidance
from memory.playbook.scores import CLOSE_WITHIN, FITS_FROM
from memory.playbook.syncing import is_ready_to_match
from memory.stories import phases_held, recall_story
from tenants.changes import announce
from tenants.context import current_tenant, tenant_context
from tenants.errors import MunshiError
from tenants.models import Tenant
from tenants.saving import save_valid

MOST_A_MINUTE = 10  # For a firm. Each one writes to its bank.
PATIENCE = timedelta(seconds=90)
OUT_OF_REACH = "Memory is out of reach, so it could not be tried. Try again later."
SHOWN = 4


def start_trial(*, party: Party, replaces: str = "", only_for: Party | None = None, **content: Any) -> Trial:
    """Figures settle most trials at once. A Keep play that passes them is left for a job to match."""
    if Trial.objects.filter(asked_at__gt=timezone.now() - timedelta(minutes=1)).count() >= MOST_A_MINUTE:
        raise MunshiError("Too many tries. Try again in a minute.")
    trial = Trial(party=party, replaces=replaces, **content)
    if trial.kind == Trial.Kind.FINDING:
        raise MunshiError("A finding changes no decision by itself. Try a play that rests on it.")
    save_valid(trial)
    guidance = Guidance(
        trial.title, trial.body, trial.condition, trial.threshold, party_id=only_for.pk if only_for else None
    )
    if not guidance.applies_to(party_figures(party.pk, trial.desk, current_tenant().today())):
        limit = f"for {only_for}" if only_for not in (None, party) else f"when {trial.when}"
        trial.verdict = f"It would not apply to {party} today, because it is only {limit}."
    elif not trial.is_matched:
        trial.verdict = f"It would apply to {party} today. {trial.rule_in_words}".strip()
    elif not gateway.is_configured():
        trial.verdict = OUT_OF_REACH
    else:
        Banks.change(playbook_in_use=True)
        announce(SyncChange.PLAYBOOK_WANTED)
    trial.save()
    return trial


def finish_trial(tenant: Tenant, trial: Trial) -> bool:
    """False if a bank has yet to catch up. Call it outside any transaction."""
    with tenant_context(tenant):
        phases = phases_held(trial.party_id)
        figures = party_figures(trial.party_id, trial.desk, tenant.today())
        plays = [each for each in keep_plays() if each.key != trial.replaces]
    if phases is None or not is_ready_to_match(tenant):
        return False
    if story := recall_story(tenant, trial.party_id, phases):
        measure_baselines(tenant, [trial])
        own, *fits = score_plays(tenant, story, [trial, *plays])
        rivals = [
            (fit.score, each.title) for fit, each in zip(fits, plays, strict=True) if each.guidance.applies_to(figures)
        ]
        verdict = _verdict(own.score, *max(rivals, default=(0, "")))
        scores = sorted([(own.score, f"{trial.title} (this one)"), *sorted(rivals)[-SHOWN:]], reverse=True)
        details = [f"{title}: {score:.2f}" for score, title in scores]
        details += [f"Recalled: {each.text}" for each in (*story.origin, *story.since)]
    else:
        verdict, details = "Nothing is remembered of how they came to buy, so they would get the standard play.", []
    conclude(tenant, trial, verdict, details)
    return True


def _verdict(score: float, rival_score: float, rival: str) -> str:
    if score < FITS_FROM:
        return "It would not be chosen: their story is not like it. Add an example that is."
    if rival and abs(score - rival_score) < CLOSE_WITHIN:
        return f"It would be a close call with “{rival}”, and both would be shown."
    return "It fits their story best." if score > rival_score else f"“{rival}” fits their story better."


def conclude(tenant: Tenant, trial: Trial, verdict: str, details: list[str]) -> None:
    with tenant_context(tenant):
        Trial.objects.filter(pk=trial.pk).update(verdict=verdict, details=details)
        announce(SyncChange.PLAYBOOK_WANTED)  # So that its examples leave the bank.
