"""The names that Django derives from tables and columns, in the admin's reader's language."""

from typing import Any

from django.apps import apps
from django.utils.translation import gettext_lazy
from django.utils.translation import gettext_noop as _

from lendwright.schema import OUR_APPS


def translate() -> None:
    """Migrations see only the names that a model states, so they are not affected."""
    for app in map(apps.get_app_config, OUR_APPS):
        _translate(app, "verbose_name")
        for model in app.get_models():
            _translate(model._meta, "verbose_name_plural")
            for named in (model._meta, *model._meta.fields, *model._meta.many_to_many):
                _translate(named, "verbose_name")


def _translate(named: Any, attribute: str) -> None:
    if (name := str(getattr(named, attribute))) in NAMES:
        setattr(named, attribute, gettext_lazy(name))


# fmt: off
NAMES = {
    _("about"), _("action"), _("actor"), _("after attempt"), _("alias"), _("aliases"),
    _("allowed people"), _("allowed roles"), _("alternatives"), _("api token"), _("api tokens"),
    _("approval id"), _("Approvals"), _("approvals"), _("asks about"), _("assigned"), _("at"),
    _("attempt"), _("attempt count"), _("attempt number"), _("attempts"), _("audit entries"),
    _("audit entry"), _("author"), _("automatic"), _("back at"), _("backup"), _("backups"),
    _("booking"), _("bookings"), _("borrower"), _("by"), _("calls"), _("cancel asked at"),
    _("cancel why"), _("categories"), _("category"), _("cause"), _("change"), _("changed at"),
    _("chore turn"), _("chore turns"), _("claim"), _("claims"), _("clash"), _("cleared"),
    _("closed at"), _("closed days"), _("code"), _("comment"), _("committed at"), _("condition"),
    _("conditions"), _("content"), _("crash position"), _("crashes"), _("created at"),
    _("custodies"), _("custody"), _("data"), _("date joined"), _("decision"), _("decisions"),
    _("demands"), _("deputy"), _("desk rules"), _("destination"), _("destination state"),
    _("destination states"), _("detail"), _("digest"), _("downtime"), _("downtimes"), _("due at"),
    _("edited fields"), _("effect"), _("ended at"), _("ends at"), _("equipment model"),
    _("equipment models"), _("error"), _("escalated at"), _("evidence"), _("exchanged"),
    _("expires at"), _("external id"), _("facets"), _("failed write"), _("failed writes"),
    _("failure"), _("failure data"), _("fence"), _("file"), _("finding"), _("findings"),
    _("has hooks"), _("has turn"), _("heartbeat"), _("heartbeats"), _("holder"), _("holder name"),
    _("hurried at"), _("ID"), _("id"), _("imported"), _("in process"), _("inbox"), _("intent"),
    _("items"), _("key"), _("kind"), _("kit"), _("kit item"), _("kit items"), _("kits"),
    _("last used on"), _("latest return"), _("linked service"), _("linked services"), _("loan"),
    _("loan request"), _("loan requests"), _("loans"), _("Loans"), _("lock"), _("longest loan"),
    _("lookup"), _("lookup at"), _("lookup failures"), _("lookups"), _("mail due"), _("mailed at"),
    _("makeshift"), _("manual"), _("message at"), _("model"), _("name"), _("needed"), _("next at"),
    _("next call at"), _("no show grace"), _("note"), _("notice"), _("notices"), _("number"),
    _("on behalf of"), _("once"), _("opened at"), _("opening hours"), _("operation"),
    _("operation receipt"), _("operation receipts"), _("operations"), _("Orchestration"),
    _("out at"), _("outcome"), _("owner"), _("parties"), _("payload"), _("people"), _("period"),
    _("person"), _("policy version"), _("policy versions"), _("principal"), _("proposal"),
    _("proposals"), _("provenance"), _("questions"), _("queued"), _("read at"), _("reading"),
    _("reason"), _("receipt"), _("receipt id"), _("receipts seen"), _("reference"), _("reminded"),
    _("reminded at"), _("reminder lead"), _("request"), _("requester"), _("resend refused"),
    _("result"), _("retry at"), _("returned at"), _("review"), _("reviewers"), _("reviews"),
    _("ruled out at"), _("rules"), _("run"), _("run id"), _("running"), _("runs"), _("seen at"),
    _("send at"), _("send failures"), _("sender"), _("service"), _("since"), _("size"), _("source"),
    _("stalled seconds"), _("stand in"), _("stand ins"), _("started at"), _("starts at"),
    _("state"), _("status"), _("stop"), _("stops"), _("subject"), _("submission digest"),
    _("submission key"), _("succeeded at"), _("suggestion"), _("supervisor"), _("suspending"),
    _("taken at"), _("text"), _("title"), _("tries"), _("turnaround"), _("undoes"), _("unit"),
    _("unit ids"), _("units"), _("updated at"), _("urgent at"), _("url"), _("user"), _("verdict"),
    _("version"), _("waiters"), _("waiting on"), _("wakes"), _("walk up"), _("why"), _("why data"),
    _("words"), _("worked at"), _("worker"), _("workflow"), _("workflows"),
}
# fmt: on
