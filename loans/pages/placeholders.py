"""The drawing that stands in for a missing photo, chosen by the category's name."""

import re
from functools import lru_cache

_ICONS = {
    "tripod": r"tripod|support|stand|gimbal|stabili|grip|حامل|حوامل",
    "cable": r"cable|adapt|charger|power|batter|كابل|كبل|سلك|بطاري|شاحن",
    "camera": r"camera|camcorder|lens|photo|video|drone|كامير|عدس|تصوير",
    "mic": r"\bmic(s|rophones?)?\b|audio|record|ميكروفون|مايك|صوت",
    "speaker": r"speaker|sound|head(phone|set)|\bpa\b|سماع|مكبر",
    "light": r"light|lamp|flash|\bled\b|إضاء|اضاء|مصباح",
    "laptop": r"laptop|comput|notebook|tablet|\bit\b|حاسوب|حواسيب|لابتوب",
    "display": r"display|monitor|project|screen|present|\btv|desktop|شاش|عرض",
}


@lru_cache(maxsize=1024)
def icon_for(category: str) -> str:
    matches = (icon for icon, words in _ICONS.items() if re.search(words, category, re.IGNORECASE))
    return next(matches, "box")
