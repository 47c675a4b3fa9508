"""Imports equipment and people from CSV and xlsx files. `loans.importing.run` is the way in."""
