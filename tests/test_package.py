import ast
import doctest
import importlib
import os
import pkgutil
import re
import runpy
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pssp
import pytest
from conftest import ROOT
from pssp.cli.main import COMMANDS

LAYERS = [
    ["cli"],
    ["report", "training", "datasets"],
    ["jobs"],
    ["scoring", "inference"],
    ["graphs", "formats", "chemistry"],
    ["kernels"],
]
MODULES = [
    module.name
    for module in pkgutil.walk_packages(pssp.__path__, "pssp.")
    if "._" not in module.name
]


def test_the_examples_in_docstrings():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)


def imported_by(name):
    """The modules of pssp that one imports, at its top or inside a function, but not just for types."""
    found, nodes = set(), [ast.parse(Path(find_spec(name).origin).read_text())]
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{name} has a relative import"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                found.add(submodule if submodule in MODULES else node.module)
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            nodes.extend(ast.iter_child_nodes(node))
    return found & set(MODULES) - {name}


@pytest.fixture(scope="module")
def imports():
    return {name: imported_by(name) for name in MODULES}


def test_imports_point_one_way(imports):
    depths = {package: depth for depth, layer in enumerate(LAYERS) for package in layer}

    def depth(name):
        return depths.get(name.split(".")[1], len(LAYERS))

    assert "pssp.jobs.pipeline" in imports["pssp.cli.predict"]
    assert not [
        (name, other) for name in imports for other in imports[name] if depth(other) < depth(name)
    ]


def test_imports_have_no_circle(imports):
    TopologicalSorter(imports).prepare()  # which raises, and names the circle


def test_one_version_and_every_public_name():
    versions = [
        tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"],
        tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"],
        re.search(r"^version: (.*)", (ROOT / "CITATION.cff").read_text(), re.MULTILINE)[1],
    ]
    assert set(versions) == {pssp.__version__}
    assert all(getattr(pssp, name) for name in pssp.__all__)


def test_every_dependency_has_a_floor():
    """`.ci/floors` installs those versions, and runs tests on them."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [names for extra, names in project["optional-dependencies"].items() if extra != "test"]
    names = [name for names in (project["dependencies"], *extras) for name in names]
    assert not [name for name in names if ">=" not in name and not name.startswith("pssp[")]


@pytest.mark.skipif(sys.platform == "win32", reason="its cargo is a shell script")
@pytest.mark.parametrize(
    ("cargo", "builder", "message"),
    [
        ("echo cargo 1.100.0", "maturin", ""),
        ("echo cargo 1.65.0", "hatchling.build", "cargo is 1.65"),
        ("exit 1", "hatchling.build", "no working cargo"),
        (None, "hatchling.build", "no working cargo"),
    ],
)
def test_the_build_is_pure_without_a_recent_cargo(
    file, tmp_path, monkeypatch, capsys, cargo, builder, message
):
    if cargo:
        file(f"#!/bin/sh\n{cargo}\n", "cargo").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PSSP_BUILD", "")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setitem(sys.modules, builder, SimpleNamespace(build_wheel=lambda _: builder))
    backend = runpy.run_path(str(ROOT / "build_backend/backend.py"))
    assert builder.startswith(backend["get_requires_for_build_wheel"]()[0].split(">")[0])
    assert backend["build_wheel"](tmp_path) == builder
    said = capsys.readouterr().err
    assert (message in said and "pure Python" in said) if message else not said


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "pssp", "predict", "-m", "fast", "-s", "MKVLA"],
        ["-c", "import pssp; print(pssp.predict('MKVLA', 'fast'))"],
    ],
    ids=["command", "python"],
)
def test_predicting_leaves_no_file_behind(tmp_path, arguments):
    environment = {name: str(tmp_path) for name in ("HOME", "USERPROFILE", "TMPDIR")}
    environment |= {
        name: os.environ[name] for name in ("PYTHONPATH", "SYSTEMROOT") if name in os.environ
    }
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, cwd=tmp_path, capture_output=True, check=True
    )
    assert b"MKVLA" in done.stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_ends_in_an_example(cli, command):
    last_paragraph = cli(*command.split(), "--help").stdout.strip().split("\n\n")[-1]
    assert f"pssp {command}" in last_paragraph


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    with pytest.raises(pssp.PsspError, match=r'pip install ".\[chemistry\]"'):
        pssp.encoding("morgan")
