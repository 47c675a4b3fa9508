"""The `lendwright` command: Django's, with plain words for what an operator can put right."""

import logging
import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import OperationalError

from lendwright import __version__, collector
from lendwright.errors import SetupError
from lendwright.usage import USAGE

# These mostly wait for other processes, so they stay small by not loading the apps.
LAUNCHERS = {"up", "web", "drill"}
OUR_APPS = {"lendwright", "loans", "approvals", "orchestration"}
# These see to the schema themselves.
ANY_SCHEMA = {"migrate", "prepare", "backup", "restore", "worker", "beat"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lendwright.settings")
    collector.relax()
    try:
        _run(["lendwright", *sys.argv[1:]])
    except (SetupError, ImproperlyConfigured) as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"The database cannot be used: {error}")
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> None:
    if arguments[1:] in ([], ["help"], ["-h"], ["--help"]):
        return print(USAGE)
    name = arguments[1]
    if name in ("version", "--version"):
        return print(__version__)
    if name in LAUNCHERS:
        return load_command_class("lendwright", name).run_from_argv(arguments)
    django.setup()
    if name not in ("worker", "beat"):
        # A command says itself what it did, so its audit entries are stored but not logged too.
        logging.getLogger("lendwright.audit").setLevel(logging.WARNING)
    is_ours = get_commands().get(name) in OUR_APPS and name not in ANY_SCHEMA
    if is_ours and not {"-h", "--help"} & set(arguments):
        from lendwright import schema

        schema.require_current()
    execute_from_command_line(arguments)
