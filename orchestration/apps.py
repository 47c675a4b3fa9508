from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules

from orchestration.setup import load_workflows


class OrchestrationConfig(AppConfig):
    name = "orchestration"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        autodiscover_modules("wordings")
        autodiscover_modules("workflows")
        autodiscover_modules("chores")
        load_workflows()
