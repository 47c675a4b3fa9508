"""Django's Arabic has a decimal comma, which most of its readers would take for thousands."""

DECIMAL_SEPARATOR = "."
THOUSAND_SEPARATOR = ","
