"""The fixed cast of people and equipment that tests share."""

from types import SimpleNamespace

import pytest

from loans.models import Category, EquipmentModel, Person, Unit


def person(username, role="staff", supervisor=None):
    return Person.objects.create(
        username=username,
        name=username.title(),
        email=f"{username}@example.org",
        role=role,
        supervisor=supervisor,
    )


def stock(name, category, *tags, **fields):
    model = EquipmentModel.objects.create(
        name=name, category=Category.objects.get_or_create(name=category)[0], **fields
    )
    Unit.objects.bulk_create(Unit(tag=tag, model=model, location="Media Desk") for tag in tags)
    return model


@pytest.fixture
def cast(database):
    """`owner` and `colleague` report to `supervisor`; `outsider` reports to `other_supervisor`."""
    supervisor = person("supervisor", "supervisor")
    other_supervisor = person("other_supervisor", "supervisor")
    return SimpleNamespace(
        supervisor=supervisor,
        other_supervisor=other_supervisor,
        owner=person("owner", supervisor=supervisor),
        colleague=person("colleague", supervisor=supervisor),
        outsider=person("outsider", supervisor=other_supervisor),
        desk=person("desk", "desk", supervisor),
        admin=person("admin", "admin"),
    )


@pytest.fixture
def shelf(database):
    """Two cameras, one tripod and a pool of three cables."""
    return SimpleNamespace(
        camera=stock("EOS 90D", "Cameras", "CAM-1", "CAM-2", title="Canon EOS 90D DSLR Camera"),
        tripod=stock("MK190X3", "Supports", "TRI-1", title="Manfrotto Photo Tripod"),
        cable=stock("HDMI 5m", "Cables", "POOL-1", "POOL-2", "POOL-3", pooled=True),
    )
