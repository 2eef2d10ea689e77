import json

import numpy as np
import pssp
import pytest
from pssp.alphabets import AMINO_ACIDS
from pssp.chemistry.clustering import clusters
from pssp.chemistry.fingerprints import fingerprints
from scipy.spatial.distance import cdist


@pytest.mark.parametrize(("name", "width"), [("one-hot", 20), ("morgan", 18), ("atom-pair", 14)])
def test_dimensions(engine, name, width):
    assert pssp.encoding(name).shape == (20, width)


def test_tryptophan_has_the_papers_bits():
    assert fingerprints("morgan")[AMINO_ACIDS.index("W")] >= {1427, 1607, 1783}


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("morgan", [0.681818, 0.277778, 0.183673, 0.333333]),
        ("atom-pair", [0.839080, 0.263158, 0.208333, 0.414141]),
    ],
)
def test_dice_distances(engine, kind, expected):
    distances = pssp.dice_distances(fingerprints(kind))
    found = [distances[tuple(map(AMINO_ACIDS.index, pair))] for pair in ("GW", "IV", "FY", "KR")]
    assert found == pytest.approx(expected, abs=5e-7)


def test_fastmap_keeps_morgan_distances_and_finds_15_atom_pair_axes(engine):
    table = pssp.encoding("morgan")
    assert np.abs(cdist(table, table) - pssp.dice_distances(fingerprints("morgan"))).max() < 0.0215
    assert pssp.fastmap(fingerprints("atom-pair")).shape == (20, 15)


def test_the_published_clusters(engine):
    assert set(clusters("morgan")) == {"G", "P", "FHWY", "AITV", "CDEKLMNQRS"}
    assert set(clusters("atom-pair")) == {"G", "P", "FHWY", "A", "ITV", "CDLNS", "KR", "EMQ"}


def test_command(cli, tmp_path):
    vectors = json.loads(cli("encodings", "morgan", "--json").stdout)
    assert vectors == dict(zip(AMINO_ACIDS, pssp.encoding("morgan").tolist(), strict=True))
    assert "atom-pair: 14 dimensions" in cli("encodings").stdout
    cli("encodings", "--plot", cwd=tmp_path)
    assert "<svg" in (tmp_path / "encodings.svg").read_text()
