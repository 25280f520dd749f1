import pytest

pytest.register_assert_rewrite("harness", "explanations", "claims")


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """No test finds what an earlier run has left, or leaves anything in the user's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLUICE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
