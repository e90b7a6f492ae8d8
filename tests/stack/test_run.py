import json
import subprocess
from pathlib import Path

from tests.support.environment import clean_environment

RUN = Path(__file__).parents[2] / "run"


def test_run_works_through_a_link_from_another_folder_and_prints_only_the_answer(tmp_path):
    (tmp_path / "munshi").symlink_to(RUN)
    (tmp_path / "my invoices.csv").write_text(
        "invoice_number,customer,issue_date,due_date,amount,currency\nA1,Kaveri,2025-01-05,2025-02-04,80.00,INR\n"
    )

    result = subprocess.run(
        ["./munshi", "inspect", "my invoices.csv", "--json"],
        cwd=tmp_path,
        env=clean_environment(),
        capture_output=True,
        text=True,
    )

    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["invoices"] == 1
