import io
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pssp
import pytest
from hypothesis import HealthCheck, settings
from pssp.cli import main
from pssp.kernels import engine as engines
from xopen import xopen

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=60,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", parent=settings.get_profile("quick"), max_examples=5000)
settings.load_profile("quick")


@pytest.fixture(params=["rust", "python"])
def engine(request, monkeypatch):
    if request.param == "rust":
        pytest.importorskip("pssp._native", reason="pssp was installed without Rust")
    monkeypatch.setattr(engines, "kernels", import_module(engines.MODULES[request.param]))
    return request.param


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("PSSP_REFERENCE_DATA", ROOT.parent / "shared"))
    if not (folder / "formats").is_dir():
        pytest.skip("the reference data is absent; set PSSP_REFERENCE_DATA")
    return folder


@pytest.fixture(scope="session")
def hugging_face():
    """CI must reach it; elsewhere the tests that need it are skipped."""
    from pssp.errors import PsspError
    from pssp.inference import esm

    try:
        return esm._download(esm.LANGUAGE_MODELS["esm2-8m"]).parent
    except PsspError:
        if os.environ.get("CI"):
            raise
        pytest.skip("Hugging Face cannot be reached")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PSSP_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def file(tmp_path):
    def write(content, name="input.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def cli():
    """Runs a command in this process. The result has `stdout` and `stderr`."""

    def run(*arguments, status=0, input="", env=None, cwd=None):
        data = input.encode() if isinstance(input, str) else input
        streams = {
            "stdin": io.TextIOWrapper(io.BufferedReader(io.BytesIO(data)), "utf-8"),
            "stdout": io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True),
            "stderr": io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True),
        }
        with pytest.MonkeyPatch.context() as patch:
            for name, stream in streams.items():
                patch.setattr(sys, name, stream)
            for name, value in (env or {}).items():
                patch.setenv(name, str(value))
            patch.chdir(cwd or Path.cwd())
            returncode = main.run(list(map(str, arguments)))
        stdout, stderr = (streams[name].buffer.getvalue().decode() for name in ("stdout", "stderr"))
        assert returncode == status, stderr
        return subprocess.CompletedProcess(arguments, returncode, stdout, stderr)

    return run


@pytest.fixture(scope="session")
def cli_process():
    """Like `cli`, in a new process: for what depends on imports, signals or real descriptors."""

    def run(*arguments, status=0, input="", env=None, **options):
        done = subprocess.run(
            [sys.executable, "-m", "pssp", *map(str, arguments)],
            input=input, capture_output=True, text=True, env=os.environ | (env or {}), **options,
        )  # fmt: skip
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def long_job(monkeypatch):
    """Makes a small input behave as a large one: many batches, read twice, and journalled."""
    monkeypatch.setattr("pssp.jobs.protein_job.batch_residues", lambda _: 1000)
    monkeypatch.setattr("pssp.jobs.protein_job._MOST_BYTES_KEPT", 0)
    monkeypatch.setattr("pssp.jobs.journal.SECONDS_BETWEEN_ENTRIES", 0)


def predicted(proteins, output, model="fast", **options):
    """What `predict_to` writes to `output`, decompressed."""
    pssp.predict_to(proteins, output, model=model, **options)
    with xopen(output, "rb", threads=0) as file:
        return file.read()
