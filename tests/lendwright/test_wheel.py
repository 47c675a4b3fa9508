"""The product as it is installed: built into a wheel and run outside the checkout."""

import re

from tests.support.stack import Stack
from tests.support.wheel import installed_wheel


def test_a_desk_runs_from_the_wheel_alone():
    installed = installed_wheel()
    packages = {path.name for path in installed.iterdir() if path.suffix != ".dist-info"}
    assert packages == {"lendwright", "loans", "approvals", "orchestration"}
    for_hosts = {path.name for path in (installed / "approvals/templates").iterdir()}
    assert for_hosts >= {"approvals", "console", "shared"}
    assert "account" not in for_hosts
    for catalogue in installed.rglob("*.po"):
        assert catalogue.with_suffix(".mo").exists()

    with Stack(env={"PYTHONPATH": str(installed)}) as stack:
        stack.up()
        assert str(installed) in stack.child("web").environ()["PYTHONPATH"]
        page = stack.api(None).get(re.search(r"http\S+/welcome/\S+", stack.log())[0])
        assert "Create the first administrator" in page.text
        assets = re.findall(r'"(/static/[^"]+)"', page.text)
        assert assets
        assert all(stack.api(None).get(stack.url + path).is_success for path in assets)
