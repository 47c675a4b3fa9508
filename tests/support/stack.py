"""A real desk for tests and benchmarks: the product's own commands, on a scratch folder."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import httpx
import psutil
import psycopg

from lendwright.postgres import Cluster
from tests.support.once import made_once
from tests.support.ports import free_port
from tests.support.waiting import eventually

CHECKOUT = Path(__file__).resolve().parents[2]
# Without cached bytecode, each of the many processes would compile the whole product again.
NOT_INHERITED = ("LENDWRIGHT_", "DATABASE_URL", "CELERY_", "DJANGO_", "PYTHONDONTWRITEBYTECODE")
PEOPLE = """\
Username,Name,Email,Role,Supervisor
admin,Admin,admin@example.org,admin,
supervisor,Supervisor,supervisor@example.org,supervisor,
desk,Desk,desk@example.org,desk,supervisor
owner,Owner,owner@example.org,staff,supervisor
colleague,Colleague,colleague@example.org,staff,supervisor
"""
EQUIPMENT = """\
Asset Tag,Name,Category,Manufacturer,Model,Location
CAM-1,Canon EOS 90D DSLR Camera,Cameras,Canon,EOS 90D,Media Desk
CAM-2,Canon EOS 90D DSLR Camera,Cameras,Canon,EOS 90D,Media Desk
TRI-1,Manfrotto Photo Tripod,Supports,Manfrotto,MK190X3,Media Desk
"""
PASSWORD = "plain marble lantern"
# One process for all of it, since each start of Django takes a second.
STOCK = """
import json
from django.contrib.auth.hashers import make_password
from django.core.management import call_command
from lendwright.accounts.tokens import issue
from loans.models import Person
call_command("migrate", verbosity=0)
call_command("import_people", {people!r})
call_command("import_equipment", {equipment!r})
Person.objects.update(password=make_password({password!r}))
print(json.dumps({{person.username: issue(person) for person in Person.objects.all()[:200]}}))
"""


def toml(table, path=()):
    plain = {key: value for key, value in table.items() if not isinstance(value, dict)}
    text = f"[{'.'.join(path)}]\n" if path else ""
    text += "".join(f"{key} = {json.dumps(v)}\n" for key, v in plain.items() if v is not None)
    return text + "".join(toml(table[key], (*path, key)) for key in table if key not in plain)


class Stack:
    """`with Stack(lease_seconds=2) as stack: stack.stock().up()`. Keywords are its settings."""

    def __init__(self, home=None, *, env=None, program=(sys.executable, "-m", "lendwright"), **kw):
        self.scratch = Path(tempfile.mkdtemp(prefix="lendwright-stack-"))
        self.home = Path(home or self.scratch / "home")
        self.home.mkdir(parents=True, exist_ok=True)
        self.cluster = Cluster(self.home / "postgres")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.program = list(program)
        self.env = {key: v for key, v in os.environ.items() if not key.startswith(NOT_INHERITED)}
        self.env |= {"LENDWRIGHT_HOME": str(self.home), "PYTHONPATH": str(CHECKOUT), **(env or {})}
        self.launcher = None
        self.processes = []
        self.tokens = {}
        self.api = cache(self._api)
        self.configure(**kw)

    def __enter__(self):
        return self

    def __exit__(self, kind, *error):
        if kind:
            print(self.log()[-8000:])
        self.close()

    def configure(self, **settings):
        """Replaces the settings, for processes started from now on."""
        (self.home / "lendwright.toml").write_text(toml({"port": self.port, **settings}))

    def run(self, *command, check=True, **options):
        ran = subprocess.run(
            [*self.program, *map(str, command)],
            env=self.env,
            cwd=self.scratch,
            capture_output=True,
            text=True,
            **({"input": "", "timeout": 300} | options),
        )
        assert not (check and ran.returncode), ran.stdout + ran.stderr
        return ran

    def python(self, code):
        """Runs inside the desk's Django, and returns what it printed."""
        return self.run("shell", "--verbosity=0", "--command", code).stdout.strip()

    def sql(self, query, *parameters):
        url = self.env.get("DATABASE_URL") or self.cluster.url()
        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(query, parameters or None)
            return cursor.fetchall() if cursor.description else []

    def stock(self, people=PEOPLE, equipment=EQUIPMENT):
        """Imports two CSV texts, and gives everyone PASSWORD and a token."""
        is_usual = (people, equipment) == (PEOPLE, EQUIPMENT) and "DATABASE_URL" not in self.env
        # A copy never waits for the disk, which would flatter a benchmark.
        if not is_usual or self.cluster.folder.exists() or "PYTEST_VERSION" not in os.environ:
            return self._import(people, equipment)
        stocked = made_once("stocked", _stock_into)
        shutil.copytree(stocked / "postgres", self.cluster.folder)
        self.tokens |= json.loads((stocked / "tokens.json").read_text())
        return self

    def _import(self, people, equipment):
        files = {name: str(self.scratch / f"{name}.csv") for name in ("people", "equipment")}
        Path(files["people"]).write_text(people)
        Path(files["equipment"]).write_text(equipment)
        printed = self.python(STOCK.format(password=PASSWORD, **files))
        self.tokens |= json.loads(printed.splitlines()[-1])
        return self

    def start(self, *command):
        """A command in the background, such as one role. Its output goes to `log()`."""
        with (self.scratch / "log").open("ab") as log:
            process = subprocess.Popen(
                [*self.program, *command],
                env=self.env,
                cwd=self.scratch,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def up(self, *options):
        announced = self.log().count("Lendwright is ready")
        self.launcher = self.start("up", *options)

        def ready():
            assert self.launcher.poll() is None, self.log()
            return self.log().count("Lendwright is ready") > announced

        eventually(ready, timeout=300)
        return self

    def probe(self, path="/readyz"):
        """The answer, or None while nothing listens."""
        with suppress(httpx.TransportError):
            return self.api(None).get(self.url + path)

    def wait_until_ready(self, path="/readyz"):
        eventually(lambda: (answer := self.probe(path)) and answer.is_success)

    def child(self, role):
        """The launcher's `web`, `worker` or `beat` process, if it has one just now."""
        for child in psutil.Process(self.launcher.pid).children():
            with suppress(psutil.Error):
                if role in child.cmdline():
                    return child
        return None

    def kill(self, role, how=signal.SIGKILL):
        """The launcher then starts another."""
        child = eventually(lambda: self.child(role))
        child.send_signal(how)
        return child

    def stop(self):
        """Stops everything as an operator would, and keeps the data."""
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            process.wait(60)
        self.processes.clear()

    def close(self):
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        for folder in self.home.rglob("postgres/data"):
            Cluster(folder.parent).stop("immediate")
        shutil.rmtree(self.scratch)

    def log(self):
        file = self.scratch / "log"
        return file.read_text(errors="replace") if file.exists() else ""

    def _api(self, username):
        if username and username not in self.tokens:
            self.tokens[username] = self.run("create_token", username).stdout.strip()
        headers = {"Authorization": f"Bearer {self.tokens[username]}"} if username else {}
        return httpx.Client(
            base_url=f"{self.url}/api/v1/", headers=headers, timeout=60, trust_env=False
        )

    def loan(self, reference, state=None, username="admin"):
        """The loan as the API shows it, once it is in this state."""

        def read():
            answer = self.api(username).get(f"loans/{reference}/")
            return answer.is_success and state in (None, answer.json()["state"]) and answer.json()

        return eventually(read)

    def ask(self, starts_at, ends_at, model="EOS 90D", username="owner"):
        """Files a request, and returns its reference once it awaits review."""
        body = {"items": [{"model": model, "quantity": 1}], "reason": "Open day"}
        body |= {"starts_at": starts_at.isoformat(), "ends_at": ends_at.isoformat()}
        reference = (
            self.api(username).post("loans/", json=body).raise_for_status().json()["reference"]
        )
        self.loan(reference, "ready_for_review")
        return reference

    def approve(self, reference, username="supervisor"):
        """Approves the version that awaits review: a change's, if there is one."""
        loan = self.loan(reference)
        if loan["change"]:
            proposal = eventually(lambda: self.loan(reference)["change"]["proposal"])
        else:
            proposal = self.loan(reference, "ready_for_review")["proposal"]
        decision = {"verdict": "approve", "digest": proposal["digest"]}
        path = f"proposals/{proposal['id']}/decisions/"
        self.api(username).post(path, json=decision).raise_for_status()

    def sign_in(self, page, username, password=PASSWORD):
        page.context.clear_cookies()
        page.goto(f"{self.url}/accounts/login/")
        page.get_by_label("Username or email").fill(username)
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(lambda url: "/accounts/login/" not in url)


def _stock_into(folder):
    """A stopped desk, whose database the others copy instead of migrating their own."""
    with Stack() as stack:
        stack.cluster.start("fsync=off")
        stack.sql("ALTER SYSTEM SET fsync = off")
        stack._import(PEOPLE, EQUIPMENT)
        stack.cluster.stop()
        stack.cluster.folder.rename(folder / "postgres")
        (folder / "tokens.json").write_text(json.dumps(stack.tokens))
