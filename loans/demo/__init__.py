"""The demo's made-up equipment and people. Its loans are made through the product's own actions."""

from importlib.resources import files

from django.contrib.auth.hashers import make_password

from approvals.actions import save_policy
from loans.demo.story import tell_story
from loans.importing.report import Kind
from loans.importing.run import import_file
from loans.models import EquipmentModel, Kit, Loan, Person

PASSWORD = "lendwright"
SHOWN = ["staff", "supervisor", "desk", "admin"]
FILES: list[tuple[Kind, str]] = [
    ("equipment", "catalogue.csv"),
    ("equipment", "pools.csv"),
    ("people", "people.csv"),
]
KITS = {
    "Interview kit": {"EOS 90D": 1, "Lavalier GO": 2, "MVK500AM": 1, "NL660": 1},
    "Podcast kit": {"H5": 1, "SM58": 2, "MDR-7506": 2},
}


def stock() -> list[tuple[str, str]]:
    """Fill an empty demo, whose worker is running. Returns whom to sign in as, with their roles."""
    if not Loan.objects.exists():
        for kind, name in FILES:
            report = import_file(kind, files(__name__).joinpath(name).read_bytes())
            assert report.saved, report.refusal or report.problems
        Person.objects.update(password=make_password(PASSWORD))
        for name, parts in KITS.items():
            kit, _ = Kit.objects.get_or_create(name=name)
            for model in EquipmentModel.objects.filter(name__in=parts):
                kit.items.update_or_create(model=model, defaults={"quantity": parts[model.name]})
        save_policy(Person.objects.get_by_natural_key("admin"), {"walk_up": True})
        tell_story()
    shown = Person.objects.filter(username__in=SHOWN).order_by("pk")
    return list(shown.values_list("username", "role"))
