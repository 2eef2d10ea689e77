import json
import os
import random
import subprocess
import sys
import zipfile

import numpy as np
import pssp
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from pssp.files import sha256
from pssp.inference.model import locate, shipped_models
from pssp.inference.windows import in_windows
from pssp.parallel import cpu_quota
from pssp.report.models import describe
from samples import UBIQUITIN, fasta, sequences

OWN_MODELS = [name for name in shipped_models() if not name.startswith("esm2")]


@pytest.mark.parametrize("model", OWN_MODELS)
def test_ubiquitin_one_residue_and_a_titin(model):
    ubiquitin, one, titin = pssp.predict([UBIQUITIN, "M", *sequences(1, 35_000, 35_000)], model)
    assert (ubiquitin.ss3[2:6], ubiquitin.ss3[24:31]) == ("EEEE", "HHHHHHH")
    assert (len(one.ss8), len(titin.ss8)) == (1, 35_000)
    for rows in (titin.p3, titin.p8):
        np.testing.assert_allclose(rows.sum(1), 1, atol=1e-4)
    assert ubiquitin.confidence == "".join(str(min(int(10 * p), 9)) for p in ubiquitin.p3.max(1))


@pytest.mark.parametrize(
    ("model", "test_set", "q3", "q8"),
    [
        ("default", "TEST2018", 76, 63.7),
        ("default", "CB513", 74.6, 61),
        ("fast", "TEST2018", 73.5, 61.5),
        ("bilstm", "TEST2018", 72.5, 60),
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


def test_a_result_depends_on_neither_neighbours_nor_threads():
    proteins = sequences(200)
    shuffled = random.Random(0).sample(proteins, len(proteins))
    first = {each.sequence: each.p8 for each in pssp.predict(proteins, threads=1)}
    again = pssp.predict(shuffled, threads=3)
    assert [each.sequence for each in again] == shuffled
    assert all((first[each.sequence] == each.p8).all() for each in again)


def test_rare_letters_are_read_as_documented():
    rare, plain = pssp.predict(["MBZJUO*K", "MDELCKXK"])
    np.testing.assert_array_equal(rare.p8, plain.p8)


@given(st.integers(1, 200), st.integers(8, 40))
def test_windows_cover_each_residue_away_from_a_cut(length, window):
    def network(part):
        assert len(part) <= window
        return np.column_stack([part, np.minimum(part - part[0], part[-1] - part)])

    places = np.arange(length)
    rows = in_windows(network, places, window)
    np.testing.assert_array_equal(rows[:, 0], places)
    assert (rows[:, 1] >= np.minimum(np.minimum(places, places[::-1]), window // 8)).all()


def test_predicting_imports_no_heavy_library():
    script = "import pssp, sys; pssp.predict('MKV'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"tensorflow", "keras", "rdkit", "onnx", "scipy", "pandas", "rich"} & set(loaded)


def test_the_command(cli):
    example = ROOT / "examples/proteins.fasta"
    table = cli("predict", example)
    assert table.stdout.splitlines()[0] == "id\tsequence\tss3\tss8\tconfidence"
    assert table.stderr == ""
    assert (
        cli("predict", "-", input=example.read_text(), env={"PSSP_ENGINE": "python"}).stdout
        == table.stdout
    )
    assert "engine: python" in cli("--version", env={"PSSP_ENGINE": "python"}).stdout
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


@pytest.mark.parametrize(
    ("part", "content", "message"),
    [
        ("card.json", b'{"format_version": 9}', "format 9 needs a newer pssp"),
        ("card.json", b"[]", "card is damaged"),
        ("one-hot.onnx", b"\x80\x04pickle", "graph of one-hot is damaged"),
    ],
)
def test_a_damaged_model_file(tmp_path, part, content, message):
    with (
        zipfile.ZipFile(locate("fast")[0]) as good,
        zipfile.ZipFile(tmp_path / "model.pssp", "w") as bad,
    ):
        for name in good.namelist():
            bad.writestr(name, content if name == part else good.read(name))
    with pytest.raises(pssp.InputError, match=message):
        pssp.predict("MK", tmp_path)


def test_what_is_no_model_file(file):
    with pytest.raises(pssp.InputError, match="not a whole model file"):
        pssp.predict("MK", file(fasta(["MK"])))


def test_container_limits(file, tmp_path):
    file("0::/jobs/7\n", "v2/proc/self/cgroup")
    (
        file("150000 100000\n", "v2/sys/fs/cgroup/jobs/cpu.max"),
        file("max 100000\n", "v2/sys/fs/cgroup/jobs/7/cpu.max"),
    )
    (
        file("300000\n", "v1/sys/fs/cgroup/cpu/cpu.cfs_quota_us"),
        file("100000\n", "v1/sys/fs/cgroup/cpu/cpu.cfs_period_us"),
    )
    assert [cpu_quota(tmp_path / name) for name in ("v2", "v1", "none")] == [1.5, 3, float("inf")]
