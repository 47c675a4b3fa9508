"""Where Django's own Arabic formats would mislead."""

# It has a decimal comma, which most of its readers would take for thousands.
DECIMAL_SEPARATOR = "."
THOUSAND_SEPARATOR = ","
# It has no format for a date with its time, so the admin would put the month first.
DATETIME_FORMAT = "j F Y، H:i"
