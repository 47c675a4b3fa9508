"""The desk's catalogue, loaded once per process and again whenever it has changed."""

import threading
from collections import Counter, defaultdict

from django.db import connection

from loans.models import Category, EquipmentModel, Kit, KitItem, Unit
from loans.reading.catalogue import Catalogue, Listing
from loans.reading.models import Alias

# Every write gives its row a new xmin, so this also notices bulk updates and raw SQL, which
# `updated_at` would miss.
_FINGERPRINT = " UNION ALL ".join(
    f"SELECT count(*), sum(xmin::text::bigint) FROM {model._meta.db_table}"
    for model in (Unit, EquipmentModel, Category, Alias, Kit, KitItem)
)

_loading = threading.Lock()
_loaded: tuple[object, Catalogue] | None = None


def current_catalogue() -> Catalogue:
    global _loaded
    with connection.cursor() as cursor:
        cursor.execute(_FINGERPRINT)
        fingerprint = cursor.fetchall()
    with _loading:
        if _loaded is None or _loaded[0] != fingerprint:
            catalogue = _load()
            # Built here, so that it is built once and never on an event loop.
            catalogue.index  # noqa: B018
            _loaded = fingerprint, catalogue
        return _loaded[1]


def _load() -> Catalogue:
    rows = EquipmentModel.objects.values_list(
        "pk", "name", "title", "manufacturer", "category__name", "pooled"
    )
    models = {row[0]: row for row in rows}
    units = [row for row in Unit.objects.values_list("model_id", "tag", "name") if row[0] in models]
    counts = Counter(model for model, _, _ in units)
    unit_names = {model: name for model, _, name in units if name}
    listings = [
        Listing(name, title or unit_names.get(pk, ""), manufacturer, category, counts[pk])
        for pk, name, title, manufacturer, category, _ in models.values()
        if counts[pk]
    ]
    # A pool's tags are internal, and nobody can ask for one.
    tags = {tag: models[model][1] for model, tag, _ in units if not models[model][5]}
    kits = defaultdict(list)
    for kit, name, quantity in KitItem.objects.values_list("kit__name", "model__name", "quantity"):
        kits[kit].append((name, quantity))
    return Catalogue(listings, tags, Alias.objects.values_list("phrase", "model__name"), dict(kits))
