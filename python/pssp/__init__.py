"""Protein secondary structure from one sequence, and the scoring of anyone's predictions.

Each name is imported when it is first used, so that a command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pssp.telemetry import turn_off_telemetry
from pssp.version import VERSION as __version__

if TYPE_CHECKING:
    from pssp.chemistry.encodings import encoding as encoding
    from pssp.errors import InputError as InputError
    from pssp.errors import PsspError as PsspError
    from pssp.formats.dssp import read_dssp as read_dssp
    from pssp.formats.proteins import read_proteins as read_proteins
    from pssp.formats.readers import read_labels as read_labels
    from pssp.inference.attention import attention_map as attention_map
    from pssp.inference.families import predict_alignment as predict_alignment
    from pssp.inference.model import Model as Model
    from pssp.inference.predict import predict as predict
    from pssp.inference.predict import predict_stream as predict_stream
    from pssp.jobs.merging import merge as merge
    from pssp.jobs.pipeline import predict_to as predict_to
    from pssp.jobs.shards import Shard as Shard
    from pssp.kernels.dice import dice_distances as dice_distances
    from pssp.kernels.fastmap import fastmap as fastmap
    from pssp.kernels.padding import pad as pad
    from pssp.records import Chain as Chain
    from pssp.records import Prediction as Prediction
    from pssp.records import Protein as Protein
    from pssp.scoring.comparison import compare as compare
    from pssp.scoring.scores import Scores as Scores
    from pssp.scoring.scores import score as score

turn_off_telemetry()

_EXPORTS = {
    "chemistry.encodings": ["encoding"],
    "errors": ["InputError", "PsspError"],
    "formats.dssp": ["read_dssp"],
    "formats.proteins": ["read_proteins"],
    "formats.readers": ["read_labels"],
    "inference.attention": ["attention_map"],
    "inference.families": ["predict_alignment"],
    "inference.predict": ["predict", "predict_stream"],
    "inference.model": ["Model"],
    "jobs.pipeline": ["predict_to"],
    "jobs.merging": ["merge"],
    "jobs.shards": ["Shard"],
    "kernels.dice": ["dice_distances"],
    "kernels.fastmap": ["fastmap"],
    "kernels.padding": ["pad"],
    "records": ["Chain", "Prediction", "Protein"],
    "scoring.comparison": ["compare"],
    "scoring.scores": ["Scores", "score"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = ["__version__", *sorted(_HOMES)]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pssp' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"pssp.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
