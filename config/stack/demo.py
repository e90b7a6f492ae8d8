"""Loads the sample firms. The embedded stack runs this as a module, so the supervisor itself never holds Django."""

import os
from functools import partial

import django

from config.collector import collect_less_often

if __name__ == "__main__":
    collect_less_often()
    django.setup()
    from config.samples import ensure_samples

    ensure_samples(os.environ["DEMO_EMAIL"], os.environ["DEMO_PASSWORD"], partial(print, flush=True))
