"""Hindsight's own server, run as a module with this project's settings for the garbage collector."""

import runpy

from config.collector import collect_less_often

if __name__ == "__main__":
    collect_less_often()
    runpy.run_module("hindsight_api.main", run_name="__main__", alter_sys=True)
