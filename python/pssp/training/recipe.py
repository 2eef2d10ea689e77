"""A recipe: the TOML file that says what to train, on what and for how long."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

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
from pssp.formats.table import has_column

Fraction = Annotated[float, Field(ge=0, le=1)]
PositiveFraction = Annotated[float, Field(gt=0, le=1)]
Dropout = Annotated[float, Field(ge=0, lt=1)]
LanguageModelName = Literal["esm2-8m", "esm2-35m", "esm2-650m"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Source(Section):
    """A file of training chains, and how each epoch draws from it."""

    file: str
    cluster: str | None = None
    resample: bool = True
    max_residues: PositiveInt | None = None
    share: PositiveFraction = 1
    until: PositiveFraction = 1
    unlabelled_as_coil: Fraction = 0
    teacher: str | None = None
    teacher_share: PositiveFraction = 1


class BlocksSettings(Section):
    kind: Literal["blocks"]
    width: PositiveInt = 96
    blocks: Annotated[str, Field(pattern="^[cgr]+$")] = "ggrggg"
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
    window: Annotated[int, Field(ge=8)] = 700


NetworkSettings = BlocksSettings | BiLSTMSettings | RecurrentSettings | DecoderSettings


class OptimiserSettings(Section):
    name: Literal["adam", "muon", "cocob-backprop", "cocob-modified"] = "adam"
    learning_rate: PositiveFloat = 0.001
    weight_decay: NonNegativeFloat = 0
    warmup: Fraction = 0
    decay: Fraction = 0
    clip_norm: PositiveFloat | None = None

    @model_validator(mode="after")
    def _cocob_has_no_rate(self) -> Self:
        given = sorted(self.model_fields_set - {"name", "clip_norm"})
        if self.name.startswith("cocob") and given:
            raise ValueError(f"COCOB has no learning rate or schedule; remove {', '.join(given)}")
        return self


class Schedule(Section):
    epochs: PositiveInt
    patience: PositiveInt | None = None
    batch_proteins: PositiveInt | None = None
    batch_residues: PositiveInt | None = None
    max_length: PositiveInt = 5000
    ss3_weight: Fraction = 0.5
    masking: Annotated[float, Field(ge=0, le=0.5)] = 0

    @model_validator(mode="after")
    def _one_batch_size(self) -> Self:
        if (self.batch_proteins is None) == (self.batch_residues is None):
            raise ValueError("give either batch_proteins or batch_residues")
        return self


class Export(Section):
    int8: bool = True
    calibrate: bool = True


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
    encodings: Annotated[list[EncodingName] | list[LanguageModelName], Field(min_length=1)]
    standardise: bool = True
    start: str | None = None
    validation: str = "validation.tsv"
    train: Annotated[list[Source], Field(min_length=1)] = [Source(file="train.tsv.gz")]
    network: Annotated[NetworkSettings, Field(discriminator="kind")]
    optimiser: OptimiserSettings = OptimiserSettings()
    schedule: Schedule
    export: Export = Export()
    about: About = About()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.language_model and len(set(self.encodings)) > 1:
            raise ValueError("all members must share one language model")
        if self.language_model and self.schedule.masking:
            raise ValueError("masking hides residues, which a language model's head never sees")
        if self.start is not None and self.network.kind != "blocks":
            raise ValueError("only a network of kind blocks can start from a trained model")
        if all(source.until < 1 for source in self.train):
            raise ValueError("at least one training file must last to the end (until = 1)")
        return self

    @property
    def language_model(self) -> str | None:
        return self.encodings[0] if self.encodings[0].startswith("esm2") else None

    @property
    def members(self) -> list[str]:
        """A name for each encoding's member; repeats are numbered from 2."""
        repeats = [self.encodings[:i].count(each) for i, each in enumerate(self.encodings)]  # type: ignore[arg-type]
        return [f"{a}-{n + 1}" if n else a for a, n in zip(self.encodings, repeats, strict=True)]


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
    try:
        return Recipe.model_validate(tree)
    except ValidationError as error:
        problems = [
            f"{'.'.join(str(part) for part in each['loc'] if '[' not in str(part)) or 'recipe'}: "
            + each["msg"].replace("Extra inputs are not permitted", "there is no such setting")
            for each in error.errors()
        ]
        raise InputError.at(path, "; ".join(problems).replace("Value error, ", "")) from None


def with_files(recipe: Recipe, train: PathLike | None, validation: PathLike | None) -> Recipe:
    """The recipe on other data. `train` replaces all its training files, sampled like the first."""
    changes: dict[str, Any] = {}
    if train:
        first = recipe.train[0]
        cluster = first.cluster if first.cluster and has_column(train, first.cluster) else None
        source = {"file": str(Path(train).absolute()), "cluster": cluster, "share": 1, "until": 1}
        changes["train"] = [first.model_copy(update=source)]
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
