"""`lendwright up`, as an operator meets it."""

import json
import os
import re
import signal
import socket
from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest

from tests.support.desk import at
from tests.support.stack import Stack
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def desk():
    with Stack(lease_seconds=2) as stack:
        yield stack.stock().up()


def family(stack):
    return psutil.Process(stack.launcher.pid).children(recursive=True)


def all_ended(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))


def book(stack, day):
    reference = stack.ask(at(day), at(day, hour=12))
    stack.approve(reference)
    return stack.loan(reference, "confirmed")["reference"]


def test_a_loan_is_booked_and_its_log_lines_carry_its_reference(desk):
    reference = book(desk, 2)
    eventually(lambda: "loan.confirmed" in desk.log())
    lines = [json.loads(line) for line in desk.log().splitlines() if line.startswith("{")]
    assert {line["reference"] for line in lines if line["message"] == "loan.confirmed"} == {
        reference
    }
    assert [line for line in lines if line["level"] != "info"] == []
    assert "The latest backup is" in desk.log()


@pytest.mark.parametrize("sent", [0, 20_000_000])
def test_an_oversized_body_is_refused_whether_or_not_its_sender_waits(desk, sent):
    with closing(HTTPConnection("127.0.0.1", desk.port, timeout=60)) as web:
        web.request("POST", "/api/v1/loans/", b"x" * sent, {"Content-Length": "20000000"})
        refusal = web.getresponse()
        assert (refusal.status, json.load(refusal)["status"]) == (413, 413)


def test_a_second_copy_and_a_busy_port_are_refused(desk):
    assert "already running" in desk.run("up", "--port=1", check=False).stderr
    with Stack() as other:
        for command in ("up", "web"):
            refusal = other.run(command, f"--port={desk.port}", check=False)
            assert f"Port {desk.port} is already in use" in refusal.stderr


def test_whatever_dies_is_restarted(desk):
    killed = [desk.kill(role) for role in ("web", "worker", "beat")]
    desk.cluster.process().kill()
    eventually(lambda: all_ended(killed))
    desk.wait_until_ready()
    book(desk, 3)
    eventually(lambda: desk.child("beat"))


def test_it_starts_again_after_a_kill_and_stops_cleanly(desk):
    reference, orphans = book(desk, 4), family(desk)
    os.kill(desk.launcher.pid, signal.SIGKILL)
    desk.launcher.wait()
    desk.up()
    eventually(lambda: all_ended(orphans))
    assert desk.loan(reference)["state"] == "confirmed"

    children, logged = family(desk), len(desk.log())
    os.killpg(desk.launcher.pid, signal.SIGINT)
    assert desk.launcher.wait(60) == 0
    eventually(lambda: all_ended(children))
    assert desk.cluster.process() is None
    assert "Traceback" not in desk.log()[logged:]
    socket.create_server(("127.0.0.1", desk.port)).close()


def test_a_command_starts_the_database_and_leaves_nothing_running(desk):
    desk.stop()
    assert desk.run("create_token", "owner").stdout.startswith("lw_")
    assert desk.cluster.process() is None


def test_data_from_a_newer_release_is_refused(desk):
    desk.cluster.start()
    desk.sql("INSERT INTO django_migrations VALUES (DEFAULT, 'loans', '9999_later', now())")
    refusal = desk.run("up", check=False)
    assert refusal.returncode == 1
    assert "newer release" in refusal.stderr
    assert "Traceback" not in refusal.stderr


def test_the_demo_is_stocked_and_stays_on_loopback():
    with Stack() as stack:
        assert "loopback only" in stack.run("up", "--demo", "--host=0.0.0.0", check=False).stderr
        stack.up("--demo")
        admin = re.search(r"^  (\w+) +(admin|Administrator)", stack.log(), re.MULTILINE)[1]
        states = {loan["state"] for loan in stack.api(admin).get("loans/").json()["results"]}
        assert {"ready_for_review", "confirmed", "on_loan"} <= states
        assert "holds a demo" in stack.run("up", check=False).stderr
