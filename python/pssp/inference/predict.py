"""Predicts a stream of proteins on threads, in order."""

from collections.abc import Iterable, Iterator

from pssp.files import PathLike
from pssp.formats.proteins import Proteins, read_proteins
from pssp.inference.model import Model, load_model
from pssp.parallel import thread_map
from pssp.records import Prediction, Protein

_WORK_PER_BATCH = 1 << 34
"""Residues times bytes of weights: about a twentieth of a second."""
_UNBATCHED_COST = 4
"""Graphs that take one protein are mostly recurrent, and slower for their size."""
_MOST_RESIDUES = 1 << 14
_HEADER_BYTES_PER_RESIDUE = 64
"""What a residue's results take in memory."""


def batch_residues(model: Model) -> int:
    """Enough that handing out work costs little, and so few that all threads end together."""
    if model.language_model:
        return 1
    work = _WORK_PER_BATCH if model.card.batched else _WORK_PER_BATCH // _UNBATCHED_COST
    return min(work // model.weight_bytes, _MOST_RESIDUES)


def batches(proteins: Iterable[Protein], residues: int) -> Iterator[list[Protein]]:
    """Units of work of about that many residues. Long headers count too, to keep memory flat."""
    batch, size = [], 0
    for protein in proteins:
        batch.append(protein)
        header = len(protein.id) + len(protein.description)
        size += len(protein.sequence) + header // _HEADER_BYTES_PER_RESIDUE
        if size >= residues:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def predict_stream(
    proteins: Proteins,
    model: PathLike | Model = "default",
    *,
    threads: int | None = None,
    skip_invalid: bool = False,
    allow_dna: bool = False,
) -> Iterator[Prediction]:
    """Like `predict`, but yields the predictions as they come, so that memory stays flat."""
    loaded = load_model(model)
    checked = read_proteins(proteins, skip_invalid=skip_invalid, allow_dna=allow_dna)
    work = batches(checked, batch_residues(loaded))
    for done in thread_map(loaded.predict_batch, work, threads):
        yield from done


def predict(
    proteins: Proteins,
    model: PathLike | Model = "default",
    *,
    threads: int | None = None,
    skip_invalid: bool = False,
    allow_dna: bool = False,
) -> list[Prediction]:
    """Predict secondary structure; returns a list in the order given, even for one protein.

    Args:
        proteins: A `str` is one sequence and a `Path` a file. Also a list of either, a mapping
            from id to sequence, or Biopython records.
        model: A shipped model's name, the path that `pssp train` wrote, or a `Model`.
        threads: Defaults to the cores that this process may use.
        skip_invalid: Leave out, and log, the records that cannot be predicted.
        allow_dna: Predict sequences that look like nucleotides.

    >>> [prediction] = predict("MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQ")
    >>> prediction.ss3[24:32], prediction.p8.shape
    ('HHHHHHHH', (62, 8))
    """
    options = {"skip_invalid": skip_invalid, "allow_dna": allow_dna}
    return list(predict_stream(proteins, model, threads=threads, **options))
