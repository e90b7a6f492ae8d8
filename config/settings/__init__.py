"""Every setting that differs between installations comes from the environment: see docs/operations.md."""

from config.settings.accounts import *  # noqa: F403
from config.settings.api import *  # noqa: F403
from config.settings.base import *  # noqa: F403
