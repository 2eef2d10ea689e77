import os
import subprocess
import sys

import numpy as np
import pssp
import pytest
from pssp.alphabets import encode_residues
from pssp.inference import esm
from samples import UBIQUITIN

OFFLINE = {"HF_HUB_OFFLINE": "1"}


def test_the_float32_graph_matches_the_reference_activations(shared, hugging_face):
    found = esm.LanguageModel("esm2-35m", int8=False).hidden_states(encode_residues(UBIQUITIN))
    np.testing.assert_allclose(
        found, np.load(shared / "esm2/esm2_t12_35M_ubiquitin.npy"), atol=1e-3
    )


def test_the_shipped_head_works_offline_once_converted(cli_process, tmp_path, hugging_face):
    [prediction] = pssp.predict(UBIQUITIN, "esm2-35m")
    assert (prediction.ss3[2:6], prediction.ss3[23:32]) == ("EEEE", "H" * 9)
    done = cli_process(
        "predict",
        "-s",
        UBIQUITIN,
        "-s",
        "M",
        "-m",
        "esm2-35m",
        env=OFFLINE | {"HF_HOME": str(tmp_path)},
    )
    assert prediction.ss8 in done.stdout


def test_with_no_network_and_no_cache_the_error_names_the_remedy(cli_process, tmp_path):
    empty = OFFLINE | {"HF_HOME": str(tmp_path), "PSSP_CACHE": str(tmp_path)}
    message = cli_process("predict", "-s", "MK", "-m", "esm2-35m", env=empty, status=1).stderr
    assert "136 MB" in message
    assert "--esm-folder" in message
    (tmp_path / "model.safetensors").write_text("other weights")
    message = cli_process(
        "predict", "-s", "MK", "-m", "esm2-35m", "--esm-folder", tmp_path, env=empty, status=1
    ).stderr
    assert "not the model.safetensors of facebook/esm2_t12_35M_UR50D" in message


def test_the_download_works_with_timeouts_of_years(tmp_path, hugging_face):
    years = dict.fromkeys(["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"], str(10**12))
    script = "from pssp.inference import esm; esm._download(esm.LANGUAGE_MODELS['esm2-8m'])"
    empty = {"HF_HUB_CACHE": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=os.environ | years | empty, check=True)
    [found] = tmp_path.rglob("model.safetensors")
    assert found.read_bytes() == (hugging_face / found.name).read_bytes()


def test_two_processes_convert_a_users_folder_once_after_an_interruption(
    tmp_path, monkeypatch, hugging_face
):
    folder = hugging_face
    monkeypatch.setenv("PSSP_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    leftover = tmp_path / "esm" / f"{esm.graph_key('esm2-8m', int8=True)}.partial"
    leftover.mkdir(parents=True)
    (leftover / "graph.weights").write_text("cut off")
    script = f"""
import logging, pathlib, pssp.inference.esm as esm
logging.basicConfig(level="INFO")
esm.LanguageModel("esm2-8m", folder=pathlib.Path({str(folder)!r}))
"""
    both = [
        subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    assert sum(each.communicate()[1].count("Converting") for each in both) == 1
    assert [each.returncode for each in both] == [0, 0]
    residues = encode_residues(UBIQUITIN)
    quantised, exact = (
        esm.LanguageModel("esm2-8m", int8=a, folder=folder).embed(residues) for a in (True, False)
    )
    assert np.corrcoef(quantised.ravel(), exact.ravel())[0, 1] > 0.99


@pytest.fixture
def converted(tmp_path, monkeypatch, hugging_face):
    monkeypatch.setenv("PSSP_CACHE", str(tmp_path))
    esm.LanguageModel("esm2-8m")
    return tmp_path / "esm" / esm.graph_key("esm2-8m", int8=True)


def embeddings():
    return esm.LanguageModel("esm2-8m").embed(encode_residues(UBIQUITIN))


def change_weights(converted):
    weights = np.memmap(converted / "graph.weights", np.uint8)
    weights[len(weights) // 2 :][:5000] = 1
    weights.flush()


def test_a_changed_or_cut_cache_is_made_again(converted, caplog):
    right = embeddings()
    for damage in (
        lambda: change_weights(converted),
        lambda: os.truncate(converted / "graph.weights", 1 << 20),
        lambda: (converted / "graph.onnx").unlink(),
    ):
        caplog.clear()
        damage()
        np.testing.assert_array_equal(embeddings(), right)
        assert "is damaged" in caplog.text


def test_a_cache_with_no_checksum_is_made_again_unless_that_needs_a_download(
    converted, monkeypatch
):
    right = embeddings()
    (converted / "checksum.xxh128").unlink()
    change_weights(converted)
    np.testing.assert_array_equal(embeddings(), right)
    (converted / "checksum.xxh128").unlink()
    monkeypatch.setattr(esm, "_downloaded", lambda checkpoint: None)
    monkeypatch.setattr(esm, "_download", lambda checkpoint: pytest.fail("it downloads"))
    np.testing.assert_array_equal(embeddings(), right)
