import math
import os
import pickle
import random
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pssp
import pytest
from onnx import TensorProto, helper
from pssp.inference import esm, member, model, runtime
from pssp.inference.model import load_model
from pssp.tracks import NUMBERS, TRACKS
from samples import sequences
from tiny_models import tiny_graph, write_tiny_model


def assert_identical(first, second):
    assert first == second
    for name in first.tracks.keys() & NUMBERS:
        assert first.tracks[name].tobytes() == second.tracks[name].tobytes()


@pytest.mark.parametrize("name", ["tiny", "tiny in windows", "fast", "default"])
def test_a_result_depends_on_neither_neighbours_nor_threads(tmp_path, name):
    if name.startswith("tiny"):
        name = write_tiny_model(tmp_path, window=10 if "windows" in name else None)
    proteins = sequences(150, 9, 11) + sequences(24, 1, 3) + sequences(6, 150, 151)
    random.Random(0).shuffle(proteins)
    together = pssp.predict(proteins, name, threads=2)
    assert [prediction.sequence for prediction in together] == proteins
    for prediction in together:
        assert_identical(prediction, load_model(name).predict(prediction))


def test_peptides_of_one_length_share_calls_of_a_bounded_size(tmp_path, monkeypatch):
    loaded, shapes, call = pssp.Model(f"{write_tiny_model(tmp_path)}:m0"), [], member.Member._call
    monkeypatch.setattr(member, "RESIDUES_PER_CALL", 100)
    monkeypatch.setattr(
        member.Member,
        "_call",
        lambda self, inputs: shapes.append(inputs.shape) or call(self, inputs),
    )
    predictions = pssp.predict(["A" * 9, "A" * 101] * 2 + ["C" * 9] * 10, loaded)
    assert sorted(shapes) == [(1, 9), (1, 101), (1, 101), (11, 9)]
    assert list(predictions[0].tracks) == list(TRACKS)


def test_each_piece_of_a_broken_chain_is_predicted_alone(tmp_path):
    loaded = pssp.Model(write_tiny_model(tmp_path))
    pieces = ["MKVLAAGW", "P", "DEEDSTNQ"]
    broken = pssp.Protein("a", "".join(pieces), breaks=(8, 9))
    _, found, fused = loaded.predict_batch(
        [pssp.Protein("b", "ACD"), broken, pssp.Protein("c", broken.sequence)]
    )
    alone = pssp.predict(pieces, loaded)
    assert (found.breaks, found.ss3) == ((8, 9), "".join(piece.ss3 for piece in alone))
    np.testing.assert_array_equal(found.p8, np.vstack([piece.p8 for piece in alone]))
    assert (found.p8 != fused.p8).any()


def test_a_model_is_loaded_once_until_its_file_changes(tmp_path):
    path = write_tiny_model(tmp_path)
    first = load_model(path)
    assert load_model(path) is load_model(first) is first
    write_tiny_model(tmp_path, tiny_graph(seed=5))
    assert load_model(path).digest != first.digest
    with pytest.raises(pssp.InputError, match="loaded already"):
        load_model(first, float32=True)


def test_a_member_is_a_model_and_the_ensemble_is_their_mean(tmp_path):
    path = write_tiny_model(tmp_path)
    both = pssp.Model(f"{path}:m0+m1")
    first, second = (both.member(name) for name in both.members)
    assert (first.name, list(second.members)) == (f"{path}:m0", ["m1"])
    mean, *parts = (pssp.predict("MKV", each)[0].p8 for each in (both, first, second))
    np.testing.assert_allclose(mean, np.mean(parts, 0), atol=1e-6)


def test_a_model_is_pickled_as_its_arguments(tmp_path, monkeypatch):
    write_tiny_model(tmp_path)
    monkeypatch.chdir(tmp_path)
    sent = pickle.dumps(pssp.Model("model.pssp:m1"))
    monkeypatch.chdir(tmp_path.parent)
    assert len(sent) < 600
    assert list(pickle.loads(sent).members) == ["m1"]
    assert pickle.loads(sent) is pickle.loads(sent)
    assert str(model.SHIPPED_FOLDER).encode() not in pickle.dumps(load_model("fast"))


@pytest.mark.parametrize("change", ["weights", "runtime"])
def test_a_worker_with_other_weights_or_another_runtime_refuses(tmp_path, monkeypatch, change):
    sent = pickle.dumps(pssp.Model(write_tiny_model(tmp_path)))
    if change == "weights":
        write_tiny_model(tmp_path, tiny_graph(seed=5))
    else:
        monkeypatch.setattr(model, "RUNTIME_VERSION", "0.1")
    with pytest.raises(pssp.PsspError, match="differs between the workers"):
        pickle.loads(sent)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_while_a_model_loads(tmp_path):
    script = """
import os, signal, sys, threading, time
import pssp
from pssp.inference import model

started, read_graph = threading.Event(), model.read_graph
model.read_graph = lambda *arguments: started.set() or time.sleep(0.1) or read_graph(*arguments)
threading.Thread(target=model.load_model, args=[sys.argv[1]]).start()
started.wait(20)
if os.fork() == 0:
    signal.alarm(20)
    print(len(pssp.predict("MKV", sys.argv[1] + ":m0")[0]), flush=True)
    os._exit(0)
os.wait()
"""
    command = [sys.executable, "-W", "ignore", "-c", script, write_tiny_model(tmp_path)]
    assert subprocess.check_output(command, text=True, timeout=60) == "3\n"


def test_predicting_leaves_no_file_and_imports_no_heavy_library(tmp_path):
    script = "import os, pssp, sys; pssp.predict('MKV', 'fast'); print(*sys.modules, *os.environ)"
    others = ("XDG_", "PSSP_CACHE", "ORT_", "HF_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(others)}
    environment |= dict.fromkeys(["HOME", "TMPDIR"], str(tmp_path))
    found = subprocess.check_output(
        [sys.executable, "-c", script], text=True, env=environment, cwd=tmp_path
    ).split()
    assert list(tmp_path.iterdir()) == []
    assert {"ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"} <= set(found)
    assert not {"tensorflow", "keras", "rdkit", "onnx", "scipy", "pandas", "rich"} & set(found)


def test_asking_for_a_missing_gpu_names_the_remedy(monkeypatch):
    monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", list)
    with pytest.raises(pssp.PsspError, match=r"onnxruntime-gpu\[cuda,cudnn\]"):
        pssp.Model("esm2-35m", device="gpu")
    with pytest.raises(pssp.InputError, match="must be cpu or gpu"):
        pssp.Model("fast", device="cuda")


@pytest.fixture
def gpu_events(monkeypatch, tmp_path):
    """Stands in for a GPU build, whose provider starts only once CUDA's libraries are loaded."""
    events, real_session = [], runtime.InferenceSession

    def session(graph, options, providers, **rest):
        events.append((getattr(graph, "name", "member"), *providers))
        if providers == ["CPUExecutionProvider"]:
            return real_session(graph, options, providers, **rest)
        return SimpleNamespace(get_providers=lambda: providers * ("preload" in events))

    monkeypatch.setattr(runtime, "InferenceSession", session)
    monkeypatch.setattr(runtime.onnxruntime, "preload_dlls", lambda: events.append("preload"))
    monkeypatch.setattr(
        runtime.onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"]
    )
    monkeypatch.setattr(
        esm, "_cached_graph", lambda name, folder, int8: tmp_path / esm.graph_key(name, int8=int8)
    )
    return events


def test_only_the_language_model_goes_to_the_gpu(gpu_events, caplog):
    pssp.Model("esm2-35m", device="gpu")
    *members, preload, language_model = gpu_events
    assert set(members) == {("member", "CPUExecutionProvider")}
    assert (preload, language_model) == (
        "preload",
        ("esm2-35m-float32-v1", "CUDAExecutionProvider"),
    )
    pssp.Model("fast", device="gpu")
    assert "fast runs on the CPU" in caplog.text


def test_a_gpu_that_does_not_start_is_no_silent_cpu(gpu_events, monkeypatch):
    monkeypatch.setattr(runtime.onnxruntime, "preload_dlls", lambda: None)
    with pytest.raises(pssp.PsspError, match="could not start on the GPU"):
        pssp.Model("esm2-35m", device="gpu")


def test_attention_lies_in_the_window_that_predicts_and_stops_at_a_break(tmp_path):
    graph = tiny_graph()
    graph.graph.node.extend(
        [
            helper.make_node("Transpose", ["p3"], ["turned"], perm=[0, 2, 1]),
            helper.make_node("MatMul", ["p3", "turned"], ["scores"]),
            helper.make_node("Softmax", ["scores"], ["attention"]),
        ]
    )
    graph.graph.output.append(helper.make_tensor_value_info("attention", TensorProto.FLOAT, None))
    path = write_tiny_model(tmp_path, graph, graph, window=16, overlap=0.5)
    weights = pssp.attention_map([pssp.Protein("a", *sequences(1, 70, 70), breaks=(64,))], path)
    np.testing.assert_allclose(weights.sum(1), 1, atol=1e-5)
    assert (weights > 0).sum(1).tolist() == [16] * 64 + [6] * 6
    assert not weights[:64, 64:].any()
    assert all(weights.diagonal(offset)[4:56].all() for offset in (-4, 4))
    with pytest.raises(pssp.InputError, match="fast has no attention"):
        pssp.attention_map("MKV", "fast")


def test_an_angle_is_rounded_once_so_it_is_the_same_in_any_batch():
    outputs = np.random.default_rng(0).normal(size=(500, 2)).astype(np.float32)
    exact = [math.degrees(math.atan2(sine, cosine)) for sine, cosine in outputs.tolist()]
    np.testing.assert_array_equal(NUMBERS["phi"].from_outputs(outputs), np.float32(exact))
