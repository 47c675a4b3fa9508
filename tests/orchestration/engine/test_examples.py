import re
import runpy
import sys
from types import ModuleType

import pytest

from tests.support.stack import CHECKOUT

PRINTED = {
    "streaming": [
        "count_shelf gave 12",
        "12 so far",
        "count_shelf gave 7",
        "19 so far",
        "count_shelf gave 9",
        "28 so far",
        "28 items on 3 shelves",
    ],
    "steps_and_checkpoints": [
        "Assigning a tag to the EOS 90D",
        "The printer is out of labels.",
        "Checkpoints: assign_tag, failure, error",
        "Skipped: assign_tag",
        "Printed CAM-042",
    ],
    "human_review": [
        "Writing",
        "To review: The desk is closed for stocktaking.",
        "Writing",
        "To review: The desk is closed for stocktaking. It reopens on Monday.",
        "Published: The desk is closed for stocktaking. It reopens on Monday.",
    ],
    "parallel_pipeline": [
        "Asking Northlight about the EOS 90D",
        "Asking Kitbarn about the EOS 90D",
        "Asking Lensworks about the EOS 90D",
        "Asking Kitbarn about the EOS 90D",
        "Kitbarn is the cheapest of 3, at 920",
    ],
    "agent_integration": [
        "Asking the model",
        "For the desk: Take a lavalier microphone.",
        "Adviser: Take a lavalier microphone.",
    ],
}


@pytest.mark.parametrize("name", PRINTED)
def test_the_example_runs(name, capsys):
    runpy.run_path(str(CHECKOUT / f"examples/{name}.py"), run_name="__main__")
    assert capsys.readouterr().out.splitlines() == PRINTED[name]


def test_the_tutorial_prints_what_it_says(start_worker, capsys, monkeypatch):
    text = (CHECKOUT / "docs/engine/tutorial.md").read_text()
    module, *scripts = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    monkeypatch.setitem(sys.modules, "repairs", repairs := ModuleType("repairs"))
    exec(module, vars(repairs))
    start_worker()

    for script, said in zip(
        scripts, re.findall(r"```text\n(.*?)```", text, re.DOTALL), strict=True
    ):
        exec(script, {})
        # The last script's steps print in the worker, which here is this process.
        assert capsys.readouterr().out in (said, f"Asking the workshop\n{said}")
