import os
import signal

import psycopg
import pytest
from django.db import connection

from lendwright.postgres import Cluster
from tests.settings import CLUSTER
from tests.support.waiting import eventually


def ask(cluster, query):
    with psycopg.connect(cluster.url(), autocommit=True) as session:
        return session.execute(query).fetchone()[0]


@pytest.fixture
def cluster(tmp_path):
    private = tmp_path / "private"
    private.mkdir(mode=0o700)
    started = Cluster(private / ("مكتب, it's 100% " + "long " * 30) / "postgres")
    started.start("fsync=off")
    yield started
    started.stop("immediate")


def test_a_private_awkward_folder_works_stays_private_and_survives_a_kill(cluster, tmp_path):
    assert ask(cluster, "SHOW listen_addresses") == ""
    assert ask(cluster, "SELECT lower('ZÜRICH')") == "zürich"
    assert cluster.process().uids().real != 0
    for folder in (tmp_path / "private", cluster.folder.parent, cluster.folder):
        assert folder.stat().st_mode & 0o777 == 0o700

    killed = cluster.process().pid
    os.kill(killed, signal.SIGKILL)
    eventually(lambda: not cluster.process())
    cluster.start("fsync=off")
    assert cluster.process().pid != killed
    assert ask(cluster, "SELECT 1") == 1


def test_connections_that_died_in_the_pool_are_never_handed_out(database):
    connection.ensure_connection()
    spare = [connection.pool.getconn() for _ in range(6)]
    pids = [each.info.backend_pid for each in spare] + [connection.connection.info.backend_pid]
    for each in spare:
        connection.pool.putconn(each)
    connection.close()
    ask(CLUSTER, f"SELECT count(pg_terminate_backend(pid, 30000)) FROM unnest(ARRAY{pids}) pid")

    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid(), current_setting('lock_timeout')")
        pid, lock_timeout = cursor.fetchone()
    assert pid not in pids
    assert lock_timeout != "0"
