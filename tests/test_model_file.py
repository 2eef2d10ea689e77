import json
from dataclasses import fields
from pathlib import Path

import numpy as np
import pssp
import pytest
from onnx import TensorProto, external_data_helper, helper, numpy_helper
from pssp.inference.model_file import Card, count_trained_on, read_card, read_graph, write_model
from samples import UBIQUITIN, fasta
from tiny_models import replace_part, stored_card, tiny_graph, write_tiny_model

FORMAT_1 = Path(__file__).parent / "format-1"


def test_a_file_of_format_1_gives_what_it_gave_and_can_be_stored_again(tmp_path):
    old, new = FORMAT_1 / "model.pssp", tmp_path / "model.pssp"
    card = read_card(old)
    write_model(new, card, [read_graph(old, name) for name in card.members], [], start=old)
    assert (card.format_version, read_card(new).format_version) == (1, 2)
    for path in (old, new):
        prediction, _ = pssp.predict([UBIQUITIN[:40], "A" * 40], path)
        assert list(prediction.tracks) == ["ss3", "ss8", "confidence", "p3", "p8"]
        np.testing.assert_allclose(
            np.hstack([prediction.p3, prediction.p8]),
            np.loadtxt(FORMAT_1 / "probabilities.txt"),
            atol=2e-6,
        )
        assert count_trained_on(path, ["MKV", "MKW"]) == 1


def refused(path, message):
    with pytest.raises(pssp.InputError, match=message):
        pssp.Model(path)


def test_what_is_no_whole_model_file(tmp_path, file):
    refused(file(fasta(["MK"])), "not a whole model file")
    whole = write_tiny_model(tmp_path).read_bytes()
    refused(file(whole[:-30]), "not a whole model file")
    middle = len(whole) // 2
    refused(file(whole[:middle] + bytes(8) + whole[middle + 8 :]), "not a whole model file")


@pytest.mark.parametrize(
    ("part", "content", "message"),
    [
        ("card.json", b'{"format_version": 9}', "format 9 needs a newer pssp"),
        ("card.json", b'{"format_version": 1}', "states must be 3 or 8"),
        ("card.json", b"[]", "card is damaged"),
        ("card.json", b"\xff", "card is damaged"),
        ("m1.onnx", b"\x80\x04pickle", "graph of m1 is damaged"),
        ("m1.onnx", tiny_graph().SerializeToString()[:-99], "graph of m1 is damaged"),
        ("m1.onnx", None, "not a whole model file"),
    ],
    ids=range(7),
)
def test_a_damaged_part(tmp_path, part, content, message):
    path = write_tiny_model(tmp_path)
    replace_part(path, part, content)
    refused(path, message)


@pytest.mark.parametrize("name", [field.name for field in fields(Card)])
def test_every_field_of_the_card_must_be_there_with_its_type(tmp_path, name):
    path = write_tiny_model(tmp_path)
    card = stored_card(path)
    replace_part(path, "card.json", json.dumps(card | {name: [[]]}))
    refused(path, f"card is damaged .*{name} has the wrong type")
    del card[name]
    replace_part(path, "card.json", json.dumps(card))
    refused(path, f"card is damaged .*lacks {name}")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"members": {"m0": {}}}, "the member m0 lacks parameters"),
        ({"members": {}}, "no members"),
        ({"validation": {"q8": 1}}, "validation lacks q3"),
        ({"about": {"summary": 5}}, "summary has the wrong type"),
        ({"window": 0}, "window must be 8 or more"),
        ({"overlap": 1}, "overlap must be"),
        ({"tracks": ["p8"]}, "must include p3"),
        ({"tracks": ["p3", "colour"]}, "predicting colour needs a newer pssp"),
        ({"tracks": ["p3", "p8"]}, "do not match the card's tracks"),
        ({"tracks": ["p8", "p3", "p_disorder", "rsa", "phi", "psi"]}, "impossible values of p8"),
        ({"language_model": "esm9"}, "language model needs a newer pssp"),
        ({"language_model": "esm2-650m"}, "graph of m0 is damaged"),
        ({"batched": False}, "graph of m0 is damaged"),
    ],
    ids=str,
)
def test_a_card_that_cannot_be_right(tmp_path, change, message):
    path = write_tiny_model(tmp_path)
    replace_part(path, "card.json", json.dumps(stored_card(path) | change))
    refused(path, message)


@pytest.mark.parametrize("place", ["initializer", "constant", "branch"])
def test_a_graph_may_not_read_a_file(tmp_path, monkeypatch, place):
    model = tiny_graph()
    table = model.graph.initializer.pop()
    (tmp_path / "notes.bin").write_bytes(table.raw_data)
    monkeypatch.chdir(tmp_path)
    external_data_helper.set_external_data(table, "notes.bin")
    table.ClearField("raw_data")
    if place == "initializer":
        model.graph.initializer.append(table)
    elif place == "constant":
        model.graph.node.insert(0, helper.make_node("Constant", [], [table.name], value=table))
    else:
        name, table.name = table.name, "inner"
        result = helper.make_tensor_value_info("inner", TensorProto.FLOAT, table.dims)
        branch = helper.make_graph([], "branch", [], [result], [table])
        model.graph.initializer.append(numpy_helper.from_array(np.array(True), "yes"))
        choice = helper.make_node("If", ["yes"], [name], then_branch=branch, else_branch=branch)
        model.graph.node.insert(0, choice)
    refused(write_tiny_model(tmp_path, model), "weights from another file")


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("raw", [True, False])
def test_one_weight_that_is_no_number(tmp_path, value, raw):
    model = tiny_graph()
    table = model.graph.initializer[-1]
    values = numpy_helper.to_array(table).copy()
    values[20, 1] = value
    stored = values.tobytes() if raw else values
    table.CopyFrom(helper.make_tensor(table.name, TensorProto.FLOAT, values.shape, stored, raw))
    refused(write_tiny_model(tmp_path, model), "weights are NaN or infinite")


def test_a_graph_that_takes_other_inputs(tmp_path):
    renamed, fixed, floating = tiny_graph(), tiny_graph(), tiny_graph()
    renamed.graph.input[0].name = renamed.graph.node[0].input[0] = "residues"
    refused(write_tiny_model(tmp_path, renamed), "takes residues")
    fixed.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 1
    refused(write_tiny_model(tmp_path, fixed), "one fixed size")
    floating.graph.input[0].type.tensor_type.elem_type = TensorProto.FLOAT
    refused(write_tiny_model(tmp_path, floating), "graph of m0 is damaged")


def test_nan_that_only_some_protein_brings_out_is_no_helix(tmp_path):
    model = pssp.Model(write_tiny_model(tmp_path))
    outputs = model.outputs(model.inputs("MKV"))
    outputs[1, 0] = np.nan
    with pytest.raises(pssp.InputError, match="gives NaN"):
        model.decode(outputs, [pssp.Protein("a", "MKV")])
