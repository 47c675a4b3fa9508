"""Pieces of pattern that several of these grammars use."""

_THING = "NOUN|BRAND|QUALITY|HINT|PIECE|PAIR|TIMES"
# Follows a number that does not count the words after it.
NOT_COUNTING = f"(?!{_THING}|SPAN|HALF|OCLOCK|PEOPLE|OF (THE|{_THING}))"
THROUGH = "(TO|LI|UNTIL|DASH)"
