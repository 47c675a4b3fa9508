from django.utils.translation import gettext_lazy as _

from orchestration.wording import register

register(
    {
        "import.equipment": _(
            "Equipment was imported. Added: %(created)s. Updated: %(updated)s. "
            "Rows skipped: %(skipped)s."
        ),
        "import.people": _(
            "People were imported. Added: %(created)s. Updated: %(updated)s. "
            "Rows skipped: %(skipped)s."
        ),
    }
)
