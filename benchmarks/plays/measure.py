"""How often the scored match picks the labelled play, on the real Hindsight with no language model.

Run: python -m benchmarks.plays.measure
"""

from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any

from benchmarks.stack import new_installation


def measure(firm: Any, path: Path) -> None:
    from memory.insights import Cited
    from memory.playbook.matching import score_plays
    from memory.playbook.queries import keep_plays
    from memory.playbook.scores import CLOSE_WITHIN, FITS_FROM
    from memory.stories import Story
    from tenants.context import tenant_context

    with tenant_context(firm):
        plays = keep_plays()
    tally: Counter[str] = Counter()
    for line in (line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")):
        label, notes = line.split(": ", 1)
        story = Story([Cited(document_id="", day=date.min, text=note) for note in notes.split(" | ")])
        scores = sorted(
            zip((fit.score for fit in score_plays(firm, story, plays)), (play.key for play in plays), strict=True)
        )
        (second, runner_up), (best, key) = scores[-2:]
        if best < FITS_FROM:
            ending = "left to the standard play"
        elif best - max(second, FITS_FROM) < CLOSE_WITHIN:
            shown = {key, runner_up if second >= FITS_FROM else "none"}
            ending = (
                "close, and the first right"
                if key == label
                else "close, and the second right"
                if label in shown
                else "close, and both wrong"
            )
        else:
            ending = "clear and right" if key == label else "clear and wrong"
        tally[f"{'fits no play' if label == 'none' else 'fits a play'}: {ending}"] += 1
    print(
        f"{path.name}, {tally.total()} customers",
        *(f"  {count:3} {name}" for name, count in sorted(tally.items())),
        sep="\n",
    )


def main() -> None:
    from memory.playbook.actions import follow_library
    from memory.playbook.syncing import bring_into_step
    from tenants.actions import create_tenant
    from tenants.context import tenant_context

    firm = create_tenant(slug="plays", owner_email="owner@example.com")
    with tenant_context(firm):
        follow_library()
    bring_into_step(firm)
    for name in ("tuning.txt", "fresh.txt"):
        measure(firm, Path(__file__).with_name(name))


if __name__ == "__main__":
    with new_installation(memory=True):
        main()
