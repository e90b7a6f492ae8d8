from decisions.keep.actions import raise_signal
from decisions.keep.listing import build_watch
from decisions.keep.models import Signal
from ledger.actions.events import record_event
from ledger.models import CustomerEvent
from memory.playbook.actions import add_entry, follow_library
from memory.playbook.models import Entry, EntryVersion, Trial
from memory.playbook.trials import start_trial
from tests.support.cast import TODAY

PARAMETERS = {
    "desk": ["keep", "buy"],
    "entry_id": Entry,
    "entry_kind": ["play", "rule"],
    "entry_version_id": EntryVersion,
    "event_id": CustomerEvent,
    "signal_id": Signal,
    "trial_id": Trial,
}


def furnish(secret, party, owner):
    follow_library()
    rule = {"kind": "rule", "desk": "keep", "title": secret, "effect": "no_offer"}
    add_entry(**rule)
    start_trial(party=party, **rule)
    record_event(party=party, kind="complaint", day=TODAY, note=secret)
    build_watch(TODAY)
    raise_signal(party=party, note=secret)
