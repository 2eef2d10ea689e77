"""Where the attention decoder looks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pssp.errors import InputError
from pssp.files import PathLike
from pssp.formats.proteins import Proteins, read_proteins
from pssp.inference.member import Member
from pssp.inference.model import Model, load_model, unbroken_pieces
from pssp.inference.windows import in_windows

LONGEST = 10_000


def attention_map(protein: Proteins, model: PathLike | Model = "attention") -> NDArray[np.float32]:
    """Return shape (length, length): row i holds the weights used to predict residue i.

    Each row sums to one. In a protein longer than the model's window, it is zero outside the
    window from which that residue's prediction comes, and it is zero across a break. An
    ensemble's maps are averaged.
    """
    loaded, proteins = load_model(model), list(read_proteins(protein))
    if len(proteins) != 1 or len(proteins[0].sequence) > LONGEST:
        raise InputError(f"an attention map is for one protein of at most {LONGEST:,} residues")
    length = len(proteins[0].sequence)
    weights, start = np.zeros((length, length), np.float32), 0
    for piece in unbroken_pieces(proteins[0]):
        inputs, end = loaded.inputs(piece), start + len(piece)
        for member in loaded.members.values():
            if "attention" not in (output.name for output in member.session.get_outputs()):
                raise InputError(
                    f"the model {loaded.name} has no attention; use the model 'attention'"
                )
            weights[start:end, start:end] += _member_weights(member, inputs) / len(loaded.members)
        start = end
    return weights


def _member_weights(member: Member, inputs: NDArray[Any]) -> NDArray[np.float32]:
    def rows(places: NDArray[np.intp]) -> NDArray[np.float32]:
        margins = (0, 0), (places[0], len(inputs) - 1 - places[-1])
        return np.pad(member.run(inputs[places], "attention"), margins)

    return in_windows(rows, np.arange(len(inputs)), member.window or len(inputs), member.overlap)
