"""Checks a member's graph before use. A model file may come from anyone, or be damaged.

The stored tensors are found by reading ONNX's protocol buffers directly, since importing a library
for that would take longer than all the rest of loading a model.
"""

from collections.abc import Iterator

import numpy as np

from pssp.alphabets import RESIDUES
from pssp.inference.member import Member
from pssp.tracks import NUMBERS, Distribution, Floats, Numbers, output_columns, output_width

# From onnx.proto: each message that can hold a tensor, and the fields that lead to one, by number.
_NESTED_MESSAGES = {
    "model": {7: "graph", 20: "training", 25: "function"},
    "training": {1: "graph", 2: "graph"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
}
_DATA_TYPE, _FLOAT_DATA, _RAW_DATA, _EXTERNAL_DATA, _DATA_LOCATION = 2, 4, 9, 13, 14
_FLOAT_TYPES = {1: "<f4", 10: "<f2", 11: "<f8"}
_VARINT, _LENGTH_PREFIXED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}

_TOLERANCE = 1e-3


def check_weights(graph: bytes) -> None:
    """Raise `ValueError` unless every tensor lies within `graph`, and holds numbers."""
    for tensor in _tensors(memoryview(graph), "model"):
        fields = dict(_fields(tensor))
        if _EXTERNAL_DATA in fields or fields.get(_DATA_LOCATION):
            raise ValueError("it would read its weights from another file")
        data_type, stored = fields.get(_DATA_TYPE), fields.get(_RAW_DATA) or fields.get(_FLOAT_DATA)
        if data_type in _FLOAT_TYPES and isinstance(stored, memoryview):
            values = np.frombuffer(stored, _FLOAT_TYPES[data_type])
            if not np.isfinite(values).all():
                raise ValueError("some weights are NaN or infinite")


def check_outputs(member: Member, tracks: list[str], embedding_width: int | None) -> None:
    """Raise `ValueError` unless a trial protein gives values that `tracks` can have.

    ONNX Runtime raises errors of its own for a graph that takes other inputs.
    """
    if (names := [given.name for given in member.session.get_inputs()]) != ["inputs"]:
        raise ValueError(f"it takes {', '.join(names) or 'nothing'}, where pssp gives inputs")
    if any(
        isinstance(size, int) for size in member.session.get_inputs()[0].shape[: 1 + member.batched]
    ):
        raise ValueError("it takes inputs of one fixed size")
    length = min(len(RESIDUES), member.window or len(RESIDUES))
    if embedding_width:
        outputs = member.run(np.eye(length, embedding_width, dtype=np.float32))
    else:
        outputs = member.run(np.arange(length, dtype=np.uint8))
    if outputs.shape != (length, output_width(tracks)) or outputs.dtype != np.float32:
        raise ValueError(f"its outputs do not match the card's tracks, {', '.join(tracks)}")
    for name, columns in output_columns(tracks).items():
        if not _possible(NUMBERS[name], outputs[:, columns]):
            raise ValueError(f"it gives impossible values of {name}")


def _possible(track: Numbers, outputs: Floats) -> bool:
    values, (least, most) = track.from_outputs(outputs), track.limits
    if isinstance(track, Distribution) and np.abs(values.sum(1) - 1).max() > _TOLERANCE:
        return False
    return bool(least - _TOLERANCE <= values.min() and values.max() <= most + _TOLERANCE)


def _tensors(message: memoryview, kind: str) -> Iterator[memoryview]:
    nested = _NESTED_MESSAGES[kind]
    for number, value in _fields(message):
        if number in nested and isinstance(value, memoryview):
            yield from [value] if nested[number] == "tensor" else _tensors(value, nested[number])


def _fields(message: memoryview) -> Iterator[tuple[int, int | memoryview]]:
    """The number and the value of each field of a protocol buffer."""
    position = 0
    while position < len(message):
        key, position = _varint(message, position)
        number, wire_type = key >> 3, key & 7
        if wire_type == _VARINT:
            value, position = _varint(message, position)
            yield number, value
            continue
        if wire_type == _LENGTH_PREFIXED:
            size, position = _varint(message, position)
        elif wire_type in _FIXED_SIZES:
            size = _FIXED_SIZES[wire_type]
        else:
            raise ValueError("it is not ONNX")
        yield number, message[position : position + size]
        position += size


def _varint(message: memoryview, position: int) -> tuple[int, int]:
    """A number stored seven bits to a byte, and the position after it."""
    if position < len(message) and message[position] < 0x80:
        return message[position], position + 1
    value = 0
    for index, byte in enumerate(message[position : position + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, position + index + 1
    raise ValueError("it is cut short, or not ONNX")
