"""Hindsight's own server, run as a module with this project's garbage collector settings and its relay."""

import os
import runpy
import threading

from config import variables
from config.collector import collect_less_often
from config.stack.ports import LOOPBACK
from config.stack.relay import Relay

if __name__ == "__main__":
    collect_less_often()
    if "HINDSIGHT_API_LLM_API_KEY" in os.environ:
        relay = Relay((LOOPBACK, 0), variables.model_server(), timeout=variables.model_timeout())
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        os.environ["HINDSIGHT_API_LLM_BASE_URL"] = relay.url
    runpy.run_module("hindsight_api.main", run_name="__main__", alter_sys=True)
