import os

import pytest
from support.hip import CLANG, rocm_path


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """One cache for the whole run, so that headers are precompiled once; one ROCm and its compiler."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "XDG_CACHE_HOME", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache")
        )
        patch.setenv("ROCM_PATH", str(rocm_path()))
        patch.setenv("HIPCC", CLANG)
        yield
