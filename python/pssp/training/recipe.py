"""A recipe: the TOML file that says what to train, on what and for how long."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from pssp.chemistry.encodings import EncodingName
from pssp.errors import InputError
from pssp.files import PathLike, open_text
from pssp.inference.esm import LANGUAGE_MODELS
from pssp.inference.model import locate
from pssp.inference.model_file import read_card
from pssp.tracks import NUMBERS

Fraction = Annotated[float, Field(ge=0, le=1)]
PositiveFraction = Annotated[float, Field(gt=0, le=1)]
Dropout = Annotated[float, Field(ge=0, lt=1)]

STATE_TRACKS = {3: ["p3"], 8: ["p3", "p8"]}
"""What a network gives for its number of states."""

OPTIONAL_TRACKS = {
    track.observed: name for name, track in NUMBERS.items() if name not in STATE_TRACKS[8]
}
"""The further tracks that a network can learn, by the names of their labels."""

_PATHS = "file", "start", "teacher", "tracks_file", "validation", "withhold"
_RATE_SETTINGS = {"learning_rate", "weight_decay", "warmup", "decay"}


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Source(Section):
    """A file of training chains, and how each epoch draws from it."""

    file: str
    tracks_file: str | None = None
    cluster: str | None = None
    resample: bool = True
    max_residues: PositiveInt | None = None
    share: PositiveFraction = 1
    until: PositiveFraction = 1
    unlabelled_as_coil: Fraction = 0
    teacher: str | None = None
    teacher_share: Fraction = 1
    disorder_from_coil: bool = False
    withhold: dict[str, str] = {}

    @property
    def files(self) -> list[str]:
        return [self.file, *filter(None, [self.tracks_file]), *self.withhold.values()]


class UsersSource(Source):
    """A file given in place of the recipe's own, which need not have its column of clusters."""


class BlocksSettings(Section):
    kind: Literal["blocks"]
    width: PositiveInt = 96
    blocks: Annotated[str, Field(pattern="^[cgr]+$")] = "ggrggg"
    track_blocks: Annotated[str, Field(pattern="^[cgr]*$")] = ""
    stride: PositiveInt = 1
    gate: Literal["silu", "relu"] = "silu"
    norm: Literal["layer", "rms"] = "layer"
    dropout: Dropout = 0


class BiLSTMSettings(Section):
    kind: Literal["bilstm"]
    width: PositiveInt = 300
    dropout: Dropout = 0.5
    shared_head: bool = False


class RecurrentSettings(Section):
    kind: Literal["rnn", "gru"]
    width: PositiveInt = 300
    dropout: Dropout = 0.6
    states: Literal[3, 8] = 8


class DecoderSettings(Section):
    kind: Literal["encoder-decoder", "attention"]
    width: PositiveInt = 300
    dropout: Dropout = 0.6
    states: Literal[3, 8] = 8
    attention_width: PositiveInt | None = None
    positions: bool = False
    feed_label: bool = True
    feed_own_state: bool = False
    window: Annotated[int, Field(ge=8)] = 700
    overlap: Annotated[float, Field(ge=0, le=0.9)] = 0.25


NetworkSettings = BlocksSettings | BiLSTMSettings | RecurrentSettings | DecoderSettings


class OptimiserSettings(Section):
    name: Literal["adam", "muon", "cocob-backprop", "cocob-modified"] = "adam"
    learning_rate: PositiveFloat = 0.001
    weight_decay: NonNegativeFloat = 0
    warmup: Fraction = 0
    decay: Fraction = 0
    clip_norm: PositiveFloat | None = None
    alpha: PositiveFloat = 100
    average_steps: Annotated[int, Field(ge=2)] | None = None

    @model_validator(mode="after")
    def _cocob_has_no_rate(self) -> Self:
        given = sorted(self.model_fields_set & _RATE_SETTINGS)
        if self.name.startswith("cocob") and given:
            raise ValueError(f"COCOB has no learning rate or schedule; remove {', '.join(given)}")
        return self


class Crops(Section):
    """Chains are cut into stretches whose length grows evenly over the first `epochs`."""

    first: PositiveInt
    last: PositiveInt
    epochs: PositiveFloat = 1

    def length_after(self, epochs: float) -> int:
        return round(self.first + (self.last - self.first) * min(epochs / self.epochs, 1))


class Schedule(Section):
    epochs: PositiveInt
    patience: PositiveInt | None = None
    keep: Literal["best", "last"] = "best"
    batch_proteins: PositiveInt | None = None
    batch_residues: PositiveInt | None = None
    max_length: PositiveInt = 5000
    pack: bool = False
    crops: Crops | None = None
    ss3_weight: Fraction = 0.5
    masking: Annotated[float, Field(ge=0, le=0.5)] = 0

    @model_validator(mode="after")
    def _one_batch_size(self) -> Self:
        if (self.batch_proteins is None) == (self.batch_residues is None):
            raise ValueError("give either batch_proteins or batch_residues")
        if self.pack and (self.batch_proteins or self.crops):
            raise ValueError("pack needs batch_residues, and no crops")
        if self.keep == "last" and self.patience:
            raise ValueError("patience looks for the best epoch, so it cannot keep the last")
        return self


class Export(Section):
    int8: bool = True
    calibrate: bool = True
    start_share: Fraction = 0


class About(Section):
    """Text for the model's card."""

    summary: str = ""
    data: str = ""
    leak_filter: str = ""
    learned_from: str = ""
    departures: str = ""
    limits: str = ""
    related_test_sets: list[str] = []


class Recipe(Section):
    seed: NonNegativeInt = 0
    encodings: Annotated[list[str], Field(min_length=1)]
    standardise: bool = True
    start: str | None = None
    freeze: bool = False
    tracks: dict[str, PositiveFloat] = {}
    validation: str | Annotated[list[str], Field(min_length=1)] | None = None
    train: Annotated[list[Source], Field(min_length=1)] = [Source(file="train.tsv.gz")]
    network: Annotated[NetworkSettings, Field(discriminator="kind")]
    optimiser: OptimiserSettings = OptimiserSettings()
    schedule: Schedule
    export: Export = Export()
    about: About = About()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _check_names("encoding", self.encodings, [*get_args(EncodingName), *LANGUAGE_MODELS])
        withheld = [name for source in self.train for name in source.withhold]
        _check_names("track", [*self.tracks, *withheld], list(OPTIONAL_TRACKS))
        if self.freeze and (self.start is None or self.schedule.patience):
            raise ValueError("freeze needs a start, and no patience, since Q3 cannot change")
        if self.export.start_share and self.start is None:
            raise ValueError("start_share needs a start")
        if set(self.encodings) & set(LANGUAGE_MODELS) and len(set(self.encodings)) > 1:
            raise ValueError("all members must share one language model")
        if self.language_model and self.schedule.masking:
            raise ValueError("masking hides residues, which a language model's head never sees")
        if self.start is not None and self.network.kind not in ("blocks", "bilstm"):
            raise ValueError("only networks of kind blocks or bilstm can start from a model")
        if self.schedule.pack and self.network.kind not in ("blocks", "bilstm"):
            raise ValueError("only networks of kind blocks or bilstm can learn from packed rows")
        if all(source.until < 1 for source in self.train):
            raise ValueError("at least one training file must last to the end (until = 1)")
        return self

    @property
    def language_model(self) -> str | None:
        return self.encodings[0] if self.encodings[0] in LANGUAGE_MODELS else None

    @property
    def members(self) -> list[str]:
        """A name for each encoding's member; repeats are numbered from 2."""
        repeats = [self.encodings[: i + 1].count(name) for i, name in enumerate(self.encodings)]
        numbered = zip(self.encodings, repeats, strict=True)
        return [name if number == 1 else f"{name}-{number}" for name, number in numbered]

    @property
    def states(self) -> int:
        return getattr(self.network, "states", 8)

    @property
    def loss_weights(self) -> dict[str, float]:
        """The tracks that the recipe asks for, in the table's order, and their weights."""
        share = self.schedule.ss3_weight
        states = {"p3": share, "p8": 1 - share} if self.states == 8 else {"p3": 1.0}
        asked = {OPTIONAL_TRACKS[labels]: weight for labels, weight in self.tracks.items()}
        return states | {name: asked[name] for name in NUMBERS if name in asked}

    def for_card(self) -> dict[str, Any]:
        """The settings, with the names of files and not their folders."""
        settings = self.model_dump(exclude={"about"}, exclude_none=True)
        for table in (settings, *settings["train"]):
            table |= {key: _without_folders(table[key]) for key in _PATHS if key in table}
        return settings

    @classmethod
    def from_card(cls, settings: Mapping[str, Any]) -> Self:
        optimiser = settings["optimiser"]
        if optimiser["name"].startswith("cocob"):  # a card spells out even the unused defaults
            optimiser = {key: optimiser[key] for key in optimiser.keys() - _RATE_SETTINGS}
        return cls.model_validate({**settings, "optimiser": optimiser})


def _check_names(kind: str, names: list[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"there is no {kind} {name!r}; choose from {', '.join(known)}")


def _without_folders(paths: Any) -> Any:
    if isinstance(paths, dict):
        return {key: Path(path).name for key, path in paths.items()}
    return Path(paths).name if isinstance(paths, str) else [Path(path).name for path in paths]


def read_recipe(path: PathLike, settings: Mapping[str, Any] | None = None) -> Recipe:
    """Read a recipe; `settings` replace its values, by dotted names such as `network.width`."""
    with open_text(path) as file:
        text = file.read()
    try:
        tree = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError.at(path, f"not valid TOML: {error}") from None
    for name, value in (settings or {}).items():
        _assign(tree, name, value)
    if isinstance(tree.get("start"), str):
        tree = _completed_from_start(tree)
    try:
        return Recipe.model_validate(tree)
    except ValidationError as error:
        problems = [
            f"{'.'.join(str(part) for part in fault['loc'] if '[' not in str(part)) or 'recipe'}: "
            + fault["msg"].replace("Extra inputs are not permitted", "there is no such setting")
            for fault in error.errors()
        ]
        raise InputError.at(path, "; ".join(problems).replace("Value error, ", "")) from None


def _completed_from_start(tree: dict[str, Any]) -> dict[str, Any]:
    """Without encodings, or a kind of network, a recipe takes them from the model at `start`."""
    network = tree.get("network", {})
    if not isinstance(network, dict) or ("kind" in network and "encodings" in tree):
        return tree
    earlier = read_card(locate(tree["start"])[0]).recipe
    if "kind" not in network:
        network = earlier["network"] | {"dropout": 0} | network
    inherited = {name: earlier[name] for name in ("encodings", "standardise")}
    return inherited | tree | {"network": network}


def with_files(recipe: Recipe, train: PathLike | None, validation: PathLike | None) -> Recipe:
    """The recipe on other data.

    `train` replaces all its training files, and every chain of it is used. It takes the first
    file's teacher and weights, and its column of clusters if it has that column.
    """
    changes: dict[str, Any] = {}
    if train:
        kept = {"cluster", "teacher", "teacher_share", "unlabelled_as_coil"}
        settings = recipe.train[0].model_dump(include=kept)
        changes["train"] = [UsersSource(file=str(Path(train).absolute()), **settings)]
        # What the recipe says about its own data would be untrue of these.
        changes["about"] = About()
    if validation:
        changes["validation"] = str(Path(validation).absolute())
    return recipe.model_copy(update=changes)


def _assign(tree: Any, name: str, value: Any) -> None:
    *sections, last = name.split(".")
    try:
        for section in sections:
            tree = tree[int(section)] if isinstance(tree, list) else tree.setdefault(section, {})
        tree[last] = value
    except (AttributeError, IndexError, TypeError, ValueError):
        raise InputError(f"the recipe has no setting {name}") from None


def parse_setting(text: str) -> tuple[str, Any]:
    """Split `NAME=VALUE`; the value is TOML, or else plain text."""
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"write a setting as NAME=VALUE, not {text!r}")
    try:
        return name.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return name.strip(), value.strip()
