from dataclasses import replace

import pytest

from tests.support.crib import Crib
from tests.support.programs import need
from tests.support.site import Site
from tests.support.web import names, other_site, site, tls_site  # noqa: F401


@pytest.fixture(scope="session")
def _browsing_crib(tmp_path_factory):
    need("chromium")
    flags = {"mode": "permissive", "browser": "chromium", "home": tmp_path_factory.mktemp("browser-home")}
    with Crib(tmp_path_factory.mktemp("browser-project"), flags) as crib:
        yield crib


@pytest.fixture
def browser(_browsing_crib, request):
    """A toolbox whose one browser serves all tests. Each test is a session of its own."""
    _browsing_crib.caller = replace(_browsing_crib.caller, session=request.node.nodeid)
    return _browsing_crib


@pytest.fixture(scope="session")
def fenced(tmp_path_factory):
    """Auto mode, with one server allowed by host and port, and interact allowed by a rule."""
    need("chromium")
    with Site() as allowed:
        flags = {"mode": "auto", "allow_host": [allowed.host], "allow": ["mutate_sensory_interact"]}
        with Crib(tmp_path_factory.mktemp("project"), flags | {"home": tmp_path_factory.mktemp("home")}) as crib:
            yield crib, allowed
