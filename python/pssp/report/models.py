"""What `pssp models` shows: the shipped models side by side, and one model's card."""

import json
import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from pssp.files import PathLike
from pssp.inference.model import SHIPPED_FOLDER, locate, shipped_models
from pssp.inference.model_file import read_card
from pssp.report.tables import Table, as_text
from pssp.tracks import NUMBERS

if TYPE_CHECKING:
    from pssp.report.style import Figure

MEASURED = SHIPPED_FOLDER / "measured.json"
"""Test scores and speeds of the shipped files, written by `benches/measure_models.py`."""

_HEADLINE_SCORES = {
    "TEST2018 Q3": ("TEST2018", "q3"),
    "Q8": ("TEST2018", "q8"),
    "CB513 Q3": ("CB513", "q3"),
    "CAID3 AUC": ("CAID3", "disorder_auc"),
}
_LANGUAGE_MODEL_NOTE = (
    "The esm2 models take one sequence, but ESM-2 learned from UniRef, which holds relatives of "
    "the test chains: they are not single-sequence methods in the strict sense."
)


def _measured() -> dict[str, Any]:
    return dict(json.loads(MEASURED.read_bytes()))


def describe(model: PathLike) -> dict[str, Any]:
    """A model's card; a shipped one's has its measurements too."""
    path = locate(model)[0]
    measured = _measured()["models"].get(path.stem) if path.parent == SHIPPED_FOLDER else None
    card = read_card(path)
    return {"name": str(model), "states": card.states, **asdict(card), "measured": measured}


def _by_speed() -> list[dict[str, Any]]:
    cards = [card for card in map(describe, shipped_models()) if card["measured"]]
    return sorted(cards, key=lambda card: -card["measured"]["residues_per_second"])


def overview() -> str:
    rows, notes = [], []
    for card in _by_speed():
        tests, about = card["measured"]["tests"], card["about"]
        scores = [_shown(tests.get(name, {}), key) for name, key in _HEADLINE_SCORES.values()]
        rows.append([card["name"], *scores, card["measured"]["residues_per_second"]])
        gives = ", ".join(NUMBERS[name].observed for name in card["tracks"])
        notes.append(
            f"{card['name']} ({gives}): {about['summary']} {about.get('learned_from', '')}"
        )
    notes += [
        _LANGUAGE_MODEL_NOTE,
        f"Speeds are of the whole command, on one core of {_measured()['cpu']}.",
    ]
    table = Table("", ["Model", *_HEADLINE_SCORES, "Residues/s"], rows)
    return as_text(table, "".join(map(_paragraph, notes)))


def card_text(model: PathLike) -> str:
    card = describe(model)
    lines = [f"{card['name']} (model format {card['format_version']})"]
    for key, text in card["about"].items():
        title = key.replace("_", " ").capitalize()
        lines.append(f"{title}: {text if isinstance(text, str) else ', '.join(text)}")
    if card["language_model"]:
        lines.append(_LANGUAGE_MODEL_NOTE)
    files = [list(entry.values()) for entry in card["data"]]
    settings = [f"{key}: {json.dumps(value)}" for key, value in card["recipe"].items()]
    return as_text(
        "".join(map(_paragraph, lines)),
        _scores_table(card),
        _members_table(card),
        Table("Data", ["Role", "File", "SHA-256"], files, labels=3),
        "Recipe\n" + "".join(map(_paragraph, settings)),
    )


def _scores_table(card: dict[str, Any]) -> Table:
    sets = {
        "validation": card["validation"],
        "validation, before quantising": card["validation_float32"],
        **(card["measured"]["tests"] if card["measured"] else {}),
    }
    further = [NUMBERS[name].score_name for name in card["tracks"] if NUMBERS[name].metric]
    rows = [
        [name, *(_shown(scores, key) for key in ["q3", "q8", *further])]
        for name, scores in sets.items()
    ]
    return Table("Scores", ["Set", "Q3", "Q8", *further], rows)


def _members_table(card: dict[str, Any]) -> Table:
    header = ["Name", "Parameters", "Residues seen", "Minutes trained", "Validation Q3", "Q8"]
    rows = []
    for name, member in card["members"].items():
        training = [member[key] for key in ("parameters", "residues_seen", "cpu_minutes")]
        rows.append([name, *training, member["validation"]["q3"], member["validation"]["q8"]])
    return Table("Members", header, rows)


def _shown(scores: dict[str, Any], key: str) -> str | None:
    """Percentages and degrees to two places, and fractions to three."""
    if (value := scores.get(key)) is None:
        return None
    return f"{value:.3f}" if key.endswith(("_auc", "_r")) else f"{value:.2f}"


def _paragraph(text: str) -> str:
    return textwrap.fill(text, 96, subsequent_indent="    ") + "\n"


def trade_figure() -> "Figure":
    """Accuracy against speed."""
    from pssp.report.style import PALETTE, styled

    with styled(6, 3.6) as figure:
        axes = figure.subplots()
        cards = [card for card in _by_speed() if "TEST2018" in card["measured"]["tests"]]
        for pretrained, label in enumerate(["Single sequence", "With a language model"]):
            group = [card for card in cards if bool(card["language_model"]) == pretrained]
            points = [
                (measured["residues_per_second"], measured["tests"]["TEST2018"]["q3"])
                for measured in (card["measured"] for card in group)
            ]
            axes.plot(
                *zip(*points, strict=True), "os"[pretrained], color=PALETTE[pretrained], label=label
            )
            for card, point in zip(group, points, strict=True):
                axes.annotate(card["name"], point, (0, 7), textcoords="offset points", ha="center")
        axes.set(xscale="log", xlabel="Residues a second, on one core", ylabel="Q3 on TEST2018 (%)")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.margins(0.12)
        axes.grid(color="0.92")
        axes.legend()
    return figure
