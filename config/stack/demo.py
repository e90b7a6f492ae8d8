"""Loads the sample firms. The embedded stack runs this as a module, so the supervisor itself never holds Django."""

import os
from functools import partial

import django

if __name__ == "__main__":
    django.setup()
    from config.samples import ensure_samples

    ensure_samples(os.environ["DEMO_EMAIL"], os.environ["DEMO_PASSWORD"], partial(print, flush=True))
