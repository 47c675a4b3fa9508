from functools import lru_cache

from django.conf import settings
from django.utils.translation import trans_real


def remember_phrases() -> None:
    """A page asks for hundreds, and Django searches several catalogues for each."""
    for code, _name in settings.LANGUAGES:
        catalogue = trans_real.translation(code)
        vars(catalogue).setdefault("gettext", lru_cache(maxsize=8192)(catalogue.gettext))
