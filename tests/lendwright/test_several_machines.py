"""Each role on its own, with its own data folder, against an outside PostgreSQL and Redis."""

import shutil
import subprocess
from contextlib import ExitStack

import psycopg
import pytest

from lendwright.postgres import Cluster
from tests.support.desk import at
from tests.support.ports import free_port
from tests.support.stack import Stack
from tests.support.waiting import eventually


class Servers:
    def __init__(self, folder):
        self.cluster, self.folder = Cluster(folder / "postgres"), folder
        self.postgres_port, self.redis_port = free_port(), free_port()

    def start_postgres(self):
        self.cluster.start("fsync=off", "listen_addresses=127.0.0.1", f"port={self.postgres_port}")

    def start_redis(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.redis_port), "--save", ""]
        self.redis = subprocess.Popen(
            ["redis-server", *options], cwd=self.folder, stdout=subprocess.DEVNULL
        )

    def stop_redis(self):
        self.redis.kill()
        self.redis.wait()


@pytest.fixture
def servers(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("Needs redis-server on PATH (on Debian: apt-get install redis-server)")
    servers = Servers(tmp_path)
    servers.start_postgres()
    servers.start_redis()
    address = f"127.0.0.1:{servers.postgres_port}"
    with psycopg.connect(f"postgresql://lendwright@{address}/postgres", autocommit=True) as root:
        root.execute("CREATE ROLE desk LOGIN")
        root.execute("CREATE DATABASE desk OWNER desk")
    servers.env = {
        "DATABASE_URL": f"postgresql://desk:p%40ss%20word@{address}/desk?sslmode=disable",
        "CELERY_BROKER_URL": f"redis://127.0.0.1:{servers.redis_port}/0",
        "LENDWRIGHT_SECRET_KEY": "shared-between-the-machines-" * 2,
    }
    yield servers
    servers.stop_redis()
    servers.cluster.stop("immediate")


def test_a_desk_moves_to_outside_servers_and_rides_out_their_outages(servers, tmp_path):
    with ExitStack() as stacks:
        old = stacks.enter_context(Stack()).stock()
        (old.home / "uploads/photos").mkdir(parents=True, exist_ok=True)
        (old.home / "uploads/photos/camera.png").write_text("a photo")
        old.run("backup", tmp_path / "move.zip")
        web, back = (stacks.enter_context(Stack(env=servers.env, lease_seconds=2)) for _ in "ab")
        assert "lendwright migrate" in back.run("worker", check=False).stderr
        web.run("restore", tmp_path / "move.zip", "--noinput")
        assert (web.home / "uploads/photos/camera.png").read_text() == "a photo"
        web.tokens = old.tokens

        web.start("web")
        web.wait_until_ready("/healthz")
        unready = web.probe()
        assert (unready.status_code, unready.json()) == (503, {"database": "ok", "worker": "down"})
        first_worker, *_ = (back.start(role) for role in ("worker", "worker", "beat", "beat"))
        web.wait_until_ready()
        loans = [web.ask(at(day), at(day, hour=12)) for day in (2, 3, 4)]
        assert (
            "is running"
            in web.run("restore", tmp_path / "move.zip", "--noinput", check=False).stderr
        )

        servers.stop_redis()
        first_worker.kill()
        web.approve(loans[0])
        web.loan(loans[0], "confirmed")
        servers.start_redis()

        web.approve(loans[1])
        servers.cluster.stop("immediate")
        assert web.probe().json()["database"] == "down"
        refusal = web.api("owner").get("loans/")
        assert refusal.status_code == 503
        assert "database cannot be reached" in refusal.json()["detail"]
        servers.start_postgres()
        eventually(lambda: web.probe("/healthz").is_success)

        web.approve(loans[2])
        for reference in loans:
            web.loan(reference, "confirmed")
        assert web.sql("SELECT count(*) FROM loans_booking") == [(3,)]
        assert not (web.home / "postgres").exists()
        assert "p%40ss" not in web.log() + back.log()
