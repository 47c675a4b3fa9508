"""The portal's components. Their markup is in templates/shared/, their look in portal.css."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

from django import template
from django.apps import apps
from django.forms import BaseForm, BoundField
from django.forms.widgets import CheckboxInput
from django.template.loader import render_to_string
from django.utils.formats import localize
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from approvals import dates
from approvals.icons import PATHS
from approvals.menu import Link, menu

register = template.Library()

TONE_ICONS = {"success": "check", "warning": "alert", "danger": "alert"}
MOST_COLUMN_LABELS = 4
# A chart has up to a hundred of these, and a template would take three times as long.
_BAR = (
    '<tr><th scope="row"><bdi>{label}</bdi></th><td><div><svg aria-hidden="true">'
    '<rect width="{size}%" height="100%" rx="3"/></svg><span>{text}</span></div></td></tr>'
)
_COLUMN = '<svg><title>{label}: {text}</title><rect width="100%" height="{size}%" rx="2"/></svg>'

for _format in (dates.when, dates.day, dates.clock, dates.ago, dates.duration):
    register.filter(_format)
register.simple_tag(dates.period)


@register.simple_tag(takes_context=True)
def shell(context: template.Context) -> dict[str, Any]:
    """An error page may be drawn with no request, or before anyone is known to be signed in."""
    request = getattr(context, "request", None)
    return {
        "htmx": apps.is_installed("django_htmx"),
        "menu": lambda: menu(request) if request and hasattr(request, "user") else None,
    }


@register.filter
def code(value: object) -> SafeString:
    return format_html('<bdi class="code">{}</bdi>', value)


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon icon-{}" viewBox="0 0 24 24" aria-hidden="true"><path d="{}"/></svg>',
        name,
        PATHS[name],
    )


@register.simple_tag
def menu_link(link: Link, current: str) -> SafeString:
    return _menu_link(link.url, link.url == current, link.icon, str(link.label), link.count)


@lru_cache(maxsize=512)
def _menu_link(url: str, is_current: bool, name: str, label: str, count: int) -> SafeString:
    return format_html(
        '<a href="{}"{}>{}<span>{}</span>{}</a>',
        url,
        mark_safe(' aria-current="page"' if is_current else ""),
        icon(name),
        label,
        format_html(' <span class="count">{}</span>', count) if count else "",
    )


@register.simple_tag
def badge(label: object, tone: str = "neutral") -> SafeString:
    return format_html('<span class="badge tone-{}">{}</span>', tone, label)


@register.simple_tag
def poll(url: str, seconds: float = 2) -> SafeString:
    return format_html(
        'data-poll="{}" hx-get="{}" hx-trigger="poll" hx-swap="outerHTML" hx-disinherit="*"',
        seconds,
        url,
    )


@register.simple_block_tag
def page_header(content: str, title: object, **options: Any) -> str:
    context = {"actions": content.strip() and content, "title": title, **options}
    return render_to_string("shared/page_header.html", context)


@register.simple_block_tag
def card(content: str, title: object = "", **options: Any) -> str:
    return render_to_string("shared/card.html", {"content": content, "title": title, **options})


@register.simple_block_tag
def banner(content: str, tone: str = "info", title: object = "") -> str:
    context = {"content": content, "tone": tone, "title": title}
    return render_to_string("shared/banner.html", context | {"icon": TONE_ICONS.get(tone, "info")})


@register.simple_block_tag
def empty(content: str, title: object, icon: str = "inbox") -> str:
    return render_to_string("shared/empty.html", {"content": content, "title": title, "icon": icon})


@register.simple_block_tag
def tabs(content: str) -> SafeString:
    return format_html('<ul class="tabs">{}</ul>', content)


@register.inclusion_tag("shared/tab.html")
def tab(
    label: object, url: str, current: object = False, count: object = None, value: object = None
) -> dict[str, Any]:
    current = current if value is None else current == value
    return {"label": label, "url": url, "current": current, "count": count}


@register.simple_block_tag
def timeline(content: str) -> SafeString:
    return format_html('<ol class="timeline">{}</ol>', content)


@register.simple_block_tag
def event(content: str, at: datetime, tone: str = "neutral", by: object = "") -> SafeString:
    return format_html(
        '<li class="tone-{}"><div>{}</div>'
        '<p class="muted small"><time datetime="{}">{}</time>{}</p></li>',
        tone,
        content,
        at.isoformat(timespec="seconds") if at else "",
        dates.when(at),
        format_html(" · <bdi>{}</bdi>", by) if by else "",
    )


@register.inclusion_tag("shared/stat.html")
def stat(label: object, value: object, **options: Any) -> dict[str, Any]:
    return {"label": label, "value": value, **options}


@register.inclusion_tag("shared/facts.html")
def facts(rows: Iterable[tuple[object, object]]) -> dict[str, Any]:
    return {"rows": rows}


@register.inclusion_tag("shared/compare.html")
def compare(rows: Iterable[Sequence[object]], old: object, new: object) -> dict[str, Any]:
    return {"rows": rows, "old_title": old, "new_title": new}


@register.inclusion_tag("shared/pagination.html")
def pagination(page: object) -> dict[str, Any]:
    return {"page": page}


@register.inclusion_tag("shared/error_summary.html")
def error_summary(*forms: BaseForm) -> dict[str, Any]:
    problems: list[tuple[BoundField | None, object]] = []
    for form in filter(None, forms):
        for name, errors in form.errors.items():
            visible = name in form.fields and not form[name].is_hidden
            problems += [(form[name] if visible else None, error) for error in errors]
    return {"problems": problems}


@register.inclusion_tag("shared/field.html")
def field(bound: BoundField, hide_label: bool = False) -> dict[str, Any]:
    is_checkbox = isinstance(bound.field.widget, CheckboxInput)
    return {"field": bound, "hide_label": hide_label, "is_checkbox": is_checkbox}


@register.inclusion_tag("shared/fields.html")
def fields(form: BaseForm) -> dict[str, Any]:
    return {"form": form}


@register.inclusion_tag("shared/bar_chart.html")
def bar_chart(rows: Iterable[Sequence[Any]], title: object) -> dict[str, Any]:
    return {"figures": format_html_join("", _BAR, _bars(rows)), "title": title}


@register.inclusion_tag("shared/column_chart.html")
def column_chart(rows: Iterable[Sequence[Any]], title: object) -> dict[str, Any]:
    bars = _bars(rows)
    label_all = len(bars) <= MOST_COLUMN_LABELS
    return {
        "columns": format_html_join("", _COLUMN, bars),
        "figures": format_html_join("", _BAR, bars),
        "title": title,
        "tallest": max(bars, key=lambda bar: bar["value"], default=None),
        "label_all": label_all,
        "labelled": bars if label_all else [bars[0], bars[-1]],
    }


def _bars(rows: Iterable[Sequence[Any]]) -> list[dict[str, Any]]:
    """Sizes are percentages, as text so that no locale rewrites their decimal point."""
    bars = [{"label": row[0], "value": row[1] or 0, "text": localize(row[-1])} for row in rows]
    top = max((bar["value"] for bar in bars), default=0) or 1
    return [bar | {"size": f"{100 * bar['value'] / top:.1f}"} for bar in bars]
