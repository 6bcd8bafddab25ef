import pytest

from tests.recall.helpers import Endpoint, SearchedStore
from tests.support.site import Site


@pytest.fixture
def make_store(make_crib):
    return lambda **flags: SearchedStore(make_crib(**flags))


@pytest.fixture
def store(make_store):
    return make_store()


@pytest.fixture(params=["keywords", "model"])
def either_store(request, make_store):
    """The same test without an embedder, and with the default one."""
    if request.param == "model":
        request.getfixturevalue("with_model")
    return make_store()


@pytest.fixture
def endpoint():
    with Site() as site:
        yield Endpoint(site)
