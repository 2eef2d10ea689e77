import json
import os
import subprocess
import sys

import numpy as np
import pssp
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from pssp.files import sha256
from pssp.inference.model import locate, shipped_models
from pssp.inference.windows import in_windows
from pssp.report.models import describe
from samples import UBIQUITIN, sequences

OWN_MODELS = [name for name in shipped_models() if not name.startswith("esm2")]


@pytest.mark.parametrize("model", OWN_MODELS)
def test_one_residue_and_a_long_protein(model):
    length = 35_000 if model == "fast" else 2_500
    one, long = pssp.predict(["M", *sequences(1, length, length)], model)
    assert (len(one.ss8), len(long.ss8)) == (1, length)
    for rows in (long.p3, long.p8):
        np.testing.assert_allclose(rows.sum(1), 1, atol=1e-4)


@pytest.mark.parametrize(
    ("model", "test_set", "q3", "q8"),
    [
        ("default", "TEST2018", 76.7, 64.9),
        ("default", "CB513", 75.1, 61.4),
        ("fast", "TEST2018", 74.9, 62.7),
        ("bilstm", "TEST2018", 73.8, 61.7),
        ("attention", "CB513", 65, 50),
    ],
)
def test_accuracy_through_the_command(cli, shared, model, test_set, q3, q8):
    reference = shared / f"data/test/{test_set}.tsv"
    table = cli("predict", reference, "-m", model).stdout
    found = json.loads(cli("score", reference, "-", "--json", input=table).stdout)
    assert found["q3"] >= q3
    assert found["q8"] >= q8
    assert found["q3"] == pytest.approx(
        describe(model)["measured"]["tests"][test_set]["q3"], abs=0.1
    )


@pytest.mark.parametrize("model", shipped_models())
def test_published_figures_are_those_of_the_shipped_file(model):
    card = describe(model)
    assert card["measured"]["sha256"] == sha256(locate(model)[0])
    assert card["validation"]["q3"] > card["validation_float32"]["q3"] - 0.1


def test_rare_letters_are_read_as_documented():
    rare, plain = pssp.predict(["MBZJUO*K", "MDELCKXK"])
    np.testing.assert_array_equal(rare.p8, plain.p8)


@given(st.integers(1, 200), st.integers(8, 40), st.sampled_from([0.25, 0.5]))
def test_windows_cover_each_residue_away_from_a_cut(length, window, overlap):
    def network(part):
        assert len(part) <= window
        return np.column_stack([part, np.minimum(part - part[0], part[-1] - part)])

    places = np.arange(length)
    rows = in_windows(network, places, window, overlap)
    np.testing.assert_array_equal(rows[:, 0], places)
    margin = int(window * overlap) // 2
    assert (rows[:, 1] >= np.minimum(np.minimum(places, places[::-1]), margin)).all()


def test_the_command(cli, cli_process):
    example = ROOT / "examples/proteins.fasta"
    table = cli("predict", example)
    assert table.stdout.startswith("id\tsequence\tss3\tss8\tconfidence")
    assert table.stderr == ""
    assert (
        cli_process("predict", "-", input=example.read_text(), env={"PSSP_ENGINE": "python"}).stdout
        == table.stdout
    )
    assert "engine: python" in cli_process("--version", env={"PSSP_ENGINE": "python"}).stdout
    assert "absent.fa: No such file" in cli("predict", "absent.fa", status=1).stderr
    assert "choose from" in cli("predict", "-s", "MK", "-m", "best", status=1).stderr
    cli("predict", example, "--shard", "0/2", status=2)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_the_aligned_view():
    ours, theirs = os.openpty()
    subprocess.run(
        [sys.executable, "-m", "pssp", "predict", "-s", UBIQUITIN],
        stdout=theirs,
        check=True,
        env=os.environ | {"NO_COLOR": ""},
    )
    shown = os.read(ours, 9999).decode()
    assert f"61  {UBIQUITIN[60:]}" in shown
    assert "\x1b[31mHHH" in shown
