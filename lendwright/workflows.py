"""Every process imports this at start-up, which is how workers come to know these workflows."""

import lendwright.accounts.mailing  # noqa: F401
