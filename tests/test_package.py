import doctest
import importlib
import pkgutil
import sys
import tomllib

import pssp
import pytest
from conftest import ROOT

LAYERS = [
    ["cli"],
    ["report", "training", "datasets"],
    ["jobs"],
    ["scoring", "inference"],
    ["graphs", "formats", "chemistry"],
    ["kernels"],
]
MODULES = [
    each.name for each in pkgutil.walk_packages(pssp.__path__, "pssp.") if "._" not in each.name
]


def test_the_examples_in_docstrings():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(each.attempted for each in results) > 10
    assert not any(each.failed for each in results)


def test_imports_point_one_way():
    depth = {name: index for index, layer in enumerate(LAYERS) for name in layer}
    for path in (ROOT / "python/pssp").glob("*/**/*.py"):
        own = depth[path.relative_to(ROOT / "python/pssp").parts[0]]
        assert not [
            name for name in depth if depth[name] < own and f"from pssp.{name}" in path.read_text()
        ], path


def test_one_version_and_every_public_name():
    assert (
        pssp.__version__
        == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    )
    assert all(getattr(pssp, name) for name in pssp.__all__)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    with pytest.raises(pssp.PsspError, match=r'pip install ".\[chemistry\]"'):
        pssp.encoding("morgan")
