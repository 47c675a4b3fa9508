from loans.importing.command import ImportCommand


class Command(ImportCommand):
    help = "Import or update people: Username, Name, Email, Role, Supervisor."
    kind = "people"
    noun = "people"
