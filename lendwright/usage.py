"""What `lendwright --help` prints. It needs no settings, so it works while one is wrong."""

USAGE = """\
usage: lendwright COMMAND [--help]

Run a desk
  up [--demo] [--host H] [--port N]   Everything, on this machine
  web, worker, beat, migrate          One role each, for several machines

People and equipment
  import_equipment FILE               From CSV or Excel
  import_people FILE                  Likewise
  invite [USERNAME]                   Print a one-time link for choosing a password
  create_token USERNAME               Print an API token

Data
  backup [FILE]                       The database and uploads, while the desk runs
  restore FILE [--noinput]            While it is stopped

Checks
  check --deploy                      The settings, for use behind a TLS proxy
  check_destination NAME              Whether a destination keeps its promises
  drill                               The desk's promise under faults, on a scratch desk
  read_requests FILE                  How requests in plain words are read
  show_run, stranded_runs             Workflow runs

The data folder is LENDWRIGHT_HOME, and its settings are in lendwright.toml there.
`lendwright help --commands` lists Django's commands too."""
