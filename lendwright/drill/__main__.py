"""Makes the scratch desk, and removes it however the drill ends."""

import json
import os
import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import django

from lendwright import collector
from lendwright.drill.options import LEASE, Options
from lendwright.drill.redis import Redis
from lendwright.errors import SetupError
from lendwright.postgres import Cluster


def main(options: Options) -> int:
    with ExitStack() as stack:
        home = Path(tempfile.mkdtemp(prefix="lendwright-drill-"))
        if options.keep:
            stack.callback(print, f"The scratch desk and its logs are in {home}")
        else:
            stack.callback(shutil.rmtree, home)
        print("Setting up a scratch desk. Your own desk is not touched.", flush=True)
        cluster, redis = Cluster(home / "postgres"), Redis(home) if options.redis else None
        stack.callback(cluster.stop)
        cluster.start()
        os.environ.update(
            DJANGO_SETTINGS_MODULE="lendwright.settings",
            LENDWRIGHT_HOME=str(home),
            DATABASE_URL=cluster.url(),
            LENDWRIGHT_LEASE_SECONDS=str(LEASE),
            LENDWRIGHT_POLL_SECONDS="0.5",
            LENDWRIGHT_LOG_FORMAT="text",
            # Workers die all around the runs, and no run is to blame.
            LENDWRIGHT_MAX_CRASHES="1000",
        )
        if redis:
            stack.callback(redis.stop)
            redis.start()
            os.environ["CELERY_BROKER_URL"] = redis.url
        django.setup()
        from lendwright.drill.rounds import run_drill

        return 0 if run_drill(options, home, cluster, redis) else 1


if __name__ == "__main__":
    collector.relax()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main(Options(**json.loads(sys.argv[1]))))
    except SetupError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
