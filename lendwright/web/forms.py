"""Django's form renderer, without a template for each of a select's hundreds of options."""

from html import escape
from typing import Any

from django.forms.renderers import DjangoTemplates
from django.forms.utils import flatatt
from django.forms.widgets import Select
from django.utils.html import conditional_escape, format_html
from django.utils.safestring import mark_safe


class Renderer(DjangoTemplates):
    def render(self, template_name: str, context: dict[str, Any], request: Any = None) -> str:
        if template_name != Select.template_name:
            return super().render(template_name, context, request)
        widget = context["widget"]
        groups = "".join(_group(label, options) for label, options, _index in widget["optgroups"])
        attributes = flatatt({"name": widget["name"], **widget["attrs"]})
        return format_html("<select{}>{}</select>", attributes, mark_safe(groups))


def _group(label: str | None, options: list[dict[str, Any]]) -> str:
    listed = "".join(
        f'<option value="{escape(str(option["value"]))}"'
        f"{flatatt(option['attrs']) if option['attrs'] else ''}>"
        f"{conditional_escape(option['label'])}</option>"
        for option in options
    )
    return f'<optgroup label="{escape(str(label))}">{listed}</optgroup>' if label else listed
