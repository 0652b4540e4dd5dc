"""The tests take the package from the checkout, and the program from MUSTER_BINARY or the debug build."""

import os
import sys

import pytest
from support import CHECKOUT, Sentinel


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Blind to the developer's own settings."""
    built = CHECKOUT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/muster"
    binary = os.path.abspath(os.environ.get("MUSTER_BINARY", built))
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("MUSTER_")]:
            patch.delenv(name)
        patch.setenv("MUSTER_BINARY", binary)
        patch.setenv("PYTHONPATH", str(CHECKOUT / "python"))
        patch.setenv("MPLBACKEND", "agg")
        patch.setenv("no_proxy", "127.0.0.1")
        for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name)))
        yield


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The user's working directory, from which modules can be imported."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture(scope="session")
def sentinel(tmp_path_factory):
    with Sentinel.started(os.environ["MUSTER_BINARY"], tmp_path_factory.mktemp("fleet")) as started:
        yield started


@pytest.fixture
def fleet(sentinel):
    """With two nodes that have this Python."""
    with sentinel.node("a"), sentinel.node("b"):
        yield sentinel.connect()
