"""Runs `munshi check`'s trial of the model against a server of your own, with a throw-away database and Hindsight.

Run: python -m benchmarks.own_model http://127.0.0.1:8080/v1
"""

import os
import sys

from benchmarks.stack import new_installation

if __name__ == "__main__":
    with new_installation(memory=True, GROQ_BASE_URL=sys.argv[1], GROQ_MODEL=os.environ.get("GROQ_MODEL", "local")):
        from config.checkup import models

        with models.trial_firm() as firm:
            for findings in (models.check_memory(firm), models.check_model(firm, memory_works=True)):
                for state, text in findings:
                    print(state, text, flush=True)
