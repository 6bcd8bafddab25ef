"""What a release promised keeps working. Each folder here was written by that release's own code, through pin.py.

The tests see toolcrib only as its users do. When one fails, mend the product: the pinned files are never edited.
"""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.release.surface import IDENTITY, RELEASES, load


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, home, monkeypatch):
    for name, value in IDENTITY.items():
        monkeypatch.setenv(name, value)
    return request.param


@pytest.fixture
def pinned(release, project):
    """Reads one of the release's JSON files."""
    return lambda name, **places: json.loads(load(release / f"{name}.json", project=project, **places))


@pytest.fixture
def old_store(request, release, back_end, home, project, pinned, monkeypatch):
    """Makes the release's store this test's, and gives what the release read from it."""
    dump = load(release / f"{back_end}.sql", project=project)
    if back_end == "sqlite":
        with closing(sqlite3.connect(home / "toolcrib.db")) as connection:
            connection.executescript(dump)
        yield pinned(back_end)
    else:
        server = request.getfixturevalue("postgres")
        server.sql(dump, url := server.blank_database())
        monkeypatch.setenv("TOOLCRIB_STORE", url)
        yield pinned(back_end)
        server.drop(url)
