"""What `pssp models` shows: the shipped models side by side, and one model's card."""

import json
import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from pssp.files import PathLike
from pssp.inference.model import SHIPPED_FOLDER, locate, shipped_models
from pssp.inference.model_file import read_card
from pssp.report.tables import Table, as_text

if TYPE_CHECKING:
    from pssp.report.style import Figure

MEASURED = SHIPPED_FOLDER / "measured.json"
"""Test scores and speeds of the shipped files, written by `benches/measure_models.py`."""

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
    return {"name": str(model), **asdict(read_card(path)), "measured": measured}


def _by_speed() -> list[dict[str, Any]]:
    cards = [card for card in map(describe, shipped_models()) if card["measured"]]
    return sorted(cards, key=lambda card: -card["measured"]["residues_per_second"])


def overview() -> str:
    rows, notes = [], []
    for card in _by_speed():
        tests, about = card["measured"]["tests"], card["about"]
        scores = [
            tests.get(name, {}).get(key) for name in ("TEST2018", "CB513") for key in ("q3", "q8")
        ]
        rows.append([card["name"], *scores, card["measured"]["residues_per_second"]])
        notes.append(f"{card['name']}: {about['summary']} {about.get('learned_from', '')}")
    header = ["Model", "TEST2018 Q3", "Q8", "CB513 Q3", "Q8", "Residues/s"]
    notes += [
        _LANGUAGE_MODEL_NOTE,
        f"Speeds are of the whole command, on one core of {_measured()['cpu']}.",
    ]
    return as_text(Table("", header, rows), "".join(map(_paragraph, notes)))


def card_text(model: PathLike) -> str:
    card = describe(model)
    about = {key.replace("_", " ").capitalize(): value for key, value in card["about"].items()}
    lines = [f"{card['name']} (model format {card['format_version']})"]
    lines += [f"{key}: {a if isinstance(a, str) else ', '.join(a)}" for key, a in about.items()]
    lines += [_LANGUAGE_MODEL_NOTE] * bool(card["language_model"])
    members = [
        [
            name,
            a["parameters"],
            a["residues_seen"],
            a["cpu_minutes"],
            a["validation"]["q3"],
            a["validation"]["q8"],
        ]
        for name, a in card["members"].items()
    ]
    sets = {
        "validation": card["validation"],
        "validation, before quantising": card["validation_float32"],
    }
    sets |= card["measured"]["tests"] if card["measured"] else {}
    return as_text(
        "".join(map(_paragraph, lines)),
        Table(
            "Scores", ["Set", "Q3", "Q8"], [[name, a["q3"], a["q8"]] for name, a in sets.items()]
        ),
        Table(
            "Members",
            ["Name", "Parameters", "Residues seen", "CPU minutes", "Validation Q3", "Q8"],
            members,
        ),
        Table(
            "Data",
            ["Role", "File", "SHA-256"],
            [list(each.values()) for each in card["data"]],
            labels=3,
        ),
        "Recipe\n"
        + "".join(_paragraph(f"{key}: {json.dumps(a)}") for key, a in card["recipe"].items()),
    )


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
                (a["measured"]["residues_per_second"], a["measured"]["tests"]["TEST2018"]["q3"])
                for a in group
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
