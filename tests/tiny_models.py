"""Model files with random weights, small enough to write in each test."""

import json
import zipfile

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from pssp.inference.model_file import Card, write_model
from pssp.tracks import NUMBERS, Angle, Distribution, output_width

SCORES = {"q3": 40.0, "q8": 20.0}


def tiny_graph(tracks=tuple(NUMBERS), seed=0):
    """A batched graph in which each residue's outputs depend on its whole protein."""
    random = np.random.default_rng(seed)
    constants = {"length_axis": np.int64([1])}
    nodes = [helper.make_node("Cast", ["inputs"], ["codes"], to=TensorProto.INT64)]
    for name in tracks:
        track = NUMBERS[name]
        last = {Distribution: "Softmax", Angle: "Tanh"}.get(type(track), "Sigmoid")
        constants[f"{name}_table"] = random.normal(size=(21, track.width)).astype(np.float32)
        nodes += [
            helper.make_node("Gather", [f"{name}_table", "codes"], [f"{name}_rows"]),
            helper.make_node("ReduceMax", [f"{name}_rows", "length_axis"], [f"{name}_context"]),
            helper.make_node("Add", [f"{name}_rows", f"{name}_context"], [f"{name}_sum"]),
            helper.make_node(last, [f"{name}_sum"], [name]),
        ]
    nodes.append(helper.make_node("Concat", tracks, ["probabilities"], axis=-1))
    shape = ["proteins", "length"]
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info("inputs", TensorProto.UINT8, shape)],
        [
            helper.make_tensor_value_info(
                "probabilities", TensorProto.FLOAT, [*shape, output_width(tracks)]
            )
        ],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)


def write_tiny_model(folder, *graphs, **fields):
    """By default an ensemble of two, with every track."""
    graphs = graphs or [tiny_graph(seed=0), tiny_graph(seed=1)]
    member = {"parameters": 1, "residues_seen": 0, "cpu_minutes": 0, "validation": SCORES}
    defaults = {
        "tracks": list(NUMBERS),
        "batched": True,
        "window": None,
        "overlap": 0.25,
        "language_model": None,
        "members": {f"m{index}": member for index in range(len(graphs))},
        "about": {},
        "recipe": {},
        "data": [],
        "temperature": 1,
        "validation": SCORES,
        "validation_float32": SCORES,
    }
    path = folder / "model.pssp"
    write_model(path, Card(**defaults | fields), [each.SerializeToString() for each in graphs], [])
    return path


def replace_part(path, name, content):
    """`None` removes the part."""
    with zipfile.ZipFile(path) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()} | {name: content}
    with zipfile.ZipFile(path, "w") as archive:
        for part, stored in parts.items():
            if stored is not None:
                archive.writestr(part, stored)


def stored_card(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("card.json"))
