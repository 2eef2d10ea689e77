"""The cost of reading proteins and tables, without predicting or scoring them."""

import random

import numpy as np
import pssp
import pytest
from pssp.alphabets import AMINO_ACIDS
from pssp.files import content_size
from pssp.formats.proteins import read_part
from pssp.formats.table import write_chains

LAYOUTS = {
    "fasta": ("", ">p{}\n{}\n"),
    "tsv": ("id\tsequence\n", "p{}\t{}\n"),
    "quoted-csv": ('"id","sequence"\n', '"p{}","{}"\n'),
}


@pytest.fixture(scope="module", params=LAYOUTS)
def peptides(request, tmp_path_factory):
    rng, (header, record) = random.Random(0), LAYOUTS[request.param]
    sequences = ("".join(rng.choices(AMINO_ACIDS, k=rng.randint(8, 12))) for _ in range(100_000))
    path = tmp_path_factory.mktemp("reading") / "peptides"
    path.write_text(header + "".join(record.format(*pair) for pair in enumerate(sequences)))
    return path


def count(records):
    return sum(1 for _ in records)


def test_100_000_peptides(benchmark, peptides):
    benchmark(lambda: count(pssp.read_proteins(peptides, skip_invalid=True)))


def test_the_last_of_200_parts(benchmark, peptides):
    size = content_size(peptides)
    benchmark(lambda: count(read_part(peptides, size * 199 // 200, size, skip_invalid=True)))


def test_a_million_residues_with_three_tracks_of_numbers(benchmark, tmp_path):
    rng = np.random.default_rng(0)
    chains = [
        pssp.Chain(
            id=f"p{index}",
            sequence="A" * 250,
            rsa=rng.random(250).round(2),
            phi=rng.integers(-180, 180, 250),
            psi=rng.integers(-180, 180, 250),
        )
        for index in range(4000)
    ]
    write_chains(tmp_path / "tracks.tsv", chains)
    benchmark(pssp.read_labels, tmp_path / "tracks.tsv")
