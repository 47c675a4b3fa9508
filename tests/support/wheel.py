import subprocess
import sys
from zipfile import ZipFile

from tests.support.once import made_once
from tests.support.stack import CHECKOUT


def installed_wheel():
    """A folder with what the project's wheel holds."""
    return made_once("wheel", _build_into) / "installed"


def _build_into(folder):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}"]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "installed")
