"""Where the attention decoder looks."""

import numpy as np
from numpy.typing import NDArray

from pssp.errors import InputError
from pssp.files import PathLike
from pssp.formats.proteins import Proteins, read_proteins
from pssp.inference.member import Member
from pssp.inference.model import Model, load_model
from pssp.inference.windows import in_windows

LONGEST = 10_000


def attention_map(protein: Proteins, model: PathLike | Model = "attention") -> NDArray[np.float32]:
    """Return shape (length, length): row i holds the weights used to predict residue i.

    Each row sums to one. In a protein longer than the model's window, it is zero outside the
    window from which that residue's prediction comes. An ensemble's maps are averaged.
    """
    loaded, proteins = load_model(model), list(read_proteins(protein))
    if len(proteins) != 1 or len(proteins[0].sequence) > LONGEST:
        raise InputError(f"an attention map is for one protein of at most {LONGEST:,} residues")
    inputs = loaded.inputs(proteins[0].sequence)

    def weights(member: Member) -> NDArray[np.float32]:
        if "attention" not in (output.name for output in member.session.get_outputs()):
            raise InputError(f"the model {loaded.name} has no attention; use the model 'attention'")

        def rows(places: NDArray[np.intp]) -> NDArray[np.float32]:
            margins = (0, 0), (places[0], len(inputs) - 1 - places[-1])
            return np.pad(member.run(inputs[places], "attention"), margins)

        return in_windows(rows, np.arange(len(inputs)), member.window or len(inputs))

    return np.asarray(np.mean([weights(member) for member in loaded.members.values()], 0))
