"""What `--quick` leaves out, and the order in which a parallel run takes the files.

A test is `outside` or `slow` by the fixtures that it uses, and `need()` skips it in a quick run. So only a test that
takes over a second for a reason of its own has to say so, with `@pytest.mark.slow`.
"""

import gc
import os
from collections import Counter

import pytest

QUICK = "QUICK_TESTS"  # in the environment, where `need()` sees it
_MARKED_BY_FIXTURE = {"postgres": "outside", "with_model": "outside", "serve": "slow", "cli": "slow"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out slow tests, and those that need outside programs")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: starts toolcrib as a process, or takes over a second; not in --quick")
    config.addinivalue_line("markers", "outside: needs a database server or the embedding model; not in --quick")
    if config.getoption("quick"):
        os.environ[QUICK] = "1"


@pytest.hookimpl(tryfirst=True)  # before -m reads the markers
def pytest_collection_modifyitems(config, items):
    seconds = Counter()
    for item in items:
        declared = item.get_closest_marker("slow")
        for marker in (derived := _derived_markers(item)):
            item.add_marker(marker)
        seconds[item.path] += 10 if declared else 1 if derived else 0.1  # rough, but enough to rank the files
    if config.getoption("quick"):
        left_out = {item for item in items if item.get_closest_marker("slow") or item.get_closest_marker("outside")}
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]
    if hasattr(config, "workerinput"):  # a long file that starts last would leave the other workers idle
        items.sort(key=lambda item: (-seconds[item.path], item.path))


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk all the tests and libraries again


def _derived_markers(item):
    used = set(item.fixturenames)
    if hasattr(item, "callspec") and item.callspec.params.get("back_end") == "postgres":
        used.add("postgres")
    return {marker for fixture, marker in _MARKED_BY_FIXTURE.items() if fixture in used}
