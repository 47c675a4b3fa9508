"""`orchestration` and `approvals`, from the wheel, in a project that is not ours."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from django.db import connection

from tests.support.wheel import installed_wheel

SET_UP = """
import django
from django.core.management import call_command
django.setup()
call_command("check", fail_level="WARNING")
call_command("makemigrations", "shop")
call_command("makemigrations", check=True, dry_run=True)
call_command("migrate")
"""
PLAY = "import django; django.setup(); import shop.day; shop.day.play()"


def test_a_host_project_with_its_own_users_celery_app_and_urls(database, tmp_path):
    def python(*arguments):
        ran = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert not ran.returncode, ran.stdout + ran.stderr
        return ran.stdout

    installed = installed_wheel()
    env = os.environ | {
        "PYTHONPATH": str(installed),
        "DJANGO_SETTINGS_MODULE": "shop.settings",
        "SHOP_DATABASE": "shop",
    }
    shutil.copytree(Path(__file__).with_name("host") / "shop", tmp_path / "shop")
    with connection.cursor() as cursor:
        cursor.execute("CREATE DATABASE shop")
    python("-c", SET_UP)

    command = [sys.executable, "-m", "celery", "-A", "shop.celery", "worker", "--pool=solo"]
    with subprocess.Popen(command, cwd=tmp_path, env=env) as worker:
        try:
            printed = python("-c", PLAY)
        finally:
            worker.kill()

    assert Path(printed.splitlines()[-1]).is_relative_to(installed)
