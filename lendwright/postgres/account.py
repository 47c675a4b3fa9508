"""PostgreSQL refuses to run as root, so root runs it as someone else."""

import os
import pwd
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from lendwright.errors import SetupError
from lendwright.postgres import programs

USERS = ("lendwright", "postgres", "nobody")
SHARED_PROGRAMS = Path("/var/cache/lendwright")


def hand_over(folder: Path) -> None:
    """Give the cluster's own folder, and only that, to an unprivileged user."""
    if os.geteuid() != 0 or folder.stat().st_uid != 0:
        return
    for name in USERS:
        with suppress(KeyError):
            user = pwd.getpwnam(name)
            for path in (*folder.rglob("*"), folder):
                os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
            return
    raise SetupError("PostgreSQL cannot run as root. Add a system user named lendwright.")


def identity(folder: Path) -> dict[str, Any]:
    """Arguments that make `subprocess` run a program as the folder's owner."""
    if os.geteuid() != 0:
        return {}
    owner = folder.stat()
    return {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}


def within_reach(binaries: Path, folder: Path) -> Path:
    """Bundled programs under root's home are copied out, since PostgreSQL resolves their path."""
    package = programs.bundle()
    if not package or not binaries.is_relative_to(package):
        return binaries
    if subprocess.run(["test", "-x", binaries / "initdb"], **identity(folder)).returncode == 0:
        return binaries
    release = next(package.parent.glob(f"{package.name}-*.dist-info")).stem
    copy = SHARED_PROGRAMS / release
    if not copy.exists():
        partial = SHARED_PROGRAMS / f"{release}.{os.getpid()}"
        for part in package.parent.glob(f"{package.name}*"):
            shutil.copytree(part, partial / part.name)
        for path in (SHARED_PROGRAMS, partial, *partial.rglob("*")):
            path.chmod(0o755)
        partial.rename(copy)
    return copy / binaries.relative_to(package.parent)
