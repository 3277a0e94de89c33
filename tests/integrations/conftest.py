import sys

import pytest
from support.extension import STAND_IN_TORCH
from support.trees import make_tree


@pytest.fixture(scope="session")
def site_packages(tmp_path_factory):
    return make_tree(tmp_path_factory.mktemp("env") / "site-packages", STAND_IN_TORCH)


@pytest.fixture
def stand_in_torch(site_packages, monkeypatch):
    monkeypatch.syspath_prepend(site_packages)
    yield site_packages / "torch"
    for name in [name for name in sys.modules if name.partition(".")[0] == "torch"]:
        del sys.modules[name]
