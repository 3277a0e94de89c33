import os

import pytest
from support.hip import CLANG, ROCM


def pytest_runtest_setup(item):
    # In CI a missing tool must fail the tests, not hide them.
    if item.get_closest_marker("hip") and not CLANG.exists() and os.environ.get("CI") != "true":
        pytest.skip("needs ROCm: run scripts/install-hip")


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """One cache for the whole run, so that headers are precompiled once, and one ROCm."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "XDG_CACHE_HOME", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache")
        )
        patch.setenv("ROCM_PATH", str(ROCM))
        patch.delenv("HIPCC", raising=False)
        yield
