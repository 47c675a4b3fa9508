import argparse
import sys
from contextlib import suppress
from pathlib import Path

from lendwright.sample_service.server import Server
from lendwright.sample_service.service import Service
from lendwright.sample_service.store import Store
from lendwright.sample_service.switches import Switches


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m lendwright.sample_service", description="A sample booking service, on loopback."
    )
    parser.add_argument("--port", type=int, default=8100, help="0 takes any free port")
    parser.add_argument("--data", type=Path, required=True, help="its own store, a SQLite file")
    parser.add_argument("--no-lookup", action="store_true", help="offer no look-up by key")
    parser.add_argument(
        "--deduplicates-for",
        type=float,
        default=86400,
        metavar="SECONDS",
        help="how long a key is remembered; with 0, a repeated request books again",
    )
    options = parser.parse_args()
    switches = Switches(lookup=not options.no_lookup, deduplicates_for=options.deduplicates_for)
    service = Service(Store(options.data), switches)
    try:
        server = Server(options.port, service)
    except (OSError, OverflowError) as error:
        sys.exit(f"The sample booking service cannot listen on port {options.port}: {error}")
    print(f"Sample booking service at http://127.0.0.1:{server.server_port}", flush=True)
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
