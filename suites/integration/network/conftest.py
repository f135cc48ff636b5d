import pytest


@pytest.fixture
def current_models(target):
    """Settings with which a list of models is never that of the connections before."""
    # Earlier releases keep the list for a second after a connection is saved. 0 would keep it for good.
    return {} if target.has("0.11.0") else {"MODELS_CACHE_TTL": -1}
