from argparse import ArgumentParser

from loans.importing.command import ImportCommand


class Command(ImportCommand):
    help = "Import or update equipment: Asset Tag, Name, Category, Manufacturer, Model, Location."
    kind = "equipment"
    noun = "units"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--date-order",
            choices=["day-first", "month-first"],
            help="how to read a date such as 03/04/2027",
        )
        parser.add_argument(
            "--separate-makers",
            action="store_true",
            help="make a model per manufacturer where several share a model name",
        )
