from importlib import import_module

from django.apps import AppConfig


class LoansConfig(AppConfig):
    name = "loans"

    def ready(self) -> None:
        # A worker runs only the workflows that it has loaded.
        import_module("loans.importing.workflows")
