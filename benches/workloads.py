"""Inputs and baselines that the benchmarks share."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from pssp.alphabets import AMINO_ACIDS, spell
from pssp.graphs.builder import Graph, floats, ints
from pssp.inference.runtime import open_graph

PSSP = str(Path(sys.executable).with_name("pssp"))


def proteins(residues, seed=0):
    """Random sequences with a proteome's lengths: a median of 360 and a long tail."""
    rng, found = np.random.default_rng(seed), []
    while residues > 0:
        length = min(int(rng.lognormal(np.log(360), 0.7)) + 1, residues)
        found.append(spell(rng.integers(20, size=length), AMINO_ACIDS))
        residues -= length
    return found


def peptides(count, seed=0):
    """Random sequences of 8 to 12 residues."""
    rng = np.random.default_rng(seed)
    letters = spell(rng.integers(20, size=12 * count), AMINO_ACIDS)
    lengths = rng.integers(8, 13, count)
    return [letters[12 * index : 12 * index + length] for index, length in enumerate(lengths)]


def write_fasta(path, sequences):
    with open(path, "w") as file:
        for index, sequence in enumerate(sequences):
            file.write(f">sp|P{index:05}|PROTEIN\n")
            file.writelines(f"{sequence[i : i + 60]}\n" for i in range(0, len(sequence), 60))
    return path


def states(chains, seed=0):
    """References with runs of about six residues, and predictions that are right for three in four."""
    rng = np.random.default_rng(seed)
    ends = np.cumsum(rng.integers(40, 300, chains))

    def runs(count):
        return np.repeat(
            rng.integers(count, size=ends[-1] // 3), rng.geometric(0.25, ends[-1] // 3)
        )

    truth, noise, wrong = (runs(count)[: ends[-1]] for count in (3, 3, 8))
    texts = spell(truth, "HEC"), spell(np.where(wrong < 3, noise, truth), "HEC")
    return [[text[a:b] for a, b in zip([0, *ends], ends, strict=False)] for text in texts]


def run(*arguments):
    subprocess.run(list(map(str, arguments)), check=True, stdout=subprocess.DEVNULL)


class S4predShape:
    """Five nets of three bidirectional GRU layers of 1,024 units, with random weights."""

    def __init__(self):
        rng = np.random.default_rng(0)

        def weights(*shape):
            return floats((rng.random(shape, np.float32) - 0.5) / 16)

        self.nets = []
        for _ in range(5):
            graph = Graph(int8=False)
            x = graph.op("Gather", weights(21, 1, 128), graph.input(np.int64, ["length"], "inputs"))
            for width in (128, 2048, 2048):
                matrices = weights(2, 3072, width), weights(2, 3072, 1024), weights(2, 6144)
                options = {
                    "hidden_size": 1024,
                    "direction": "bidirectional",
                    "linear_before_reset": 1,
                }
                x = graph.op("Reshape", graph.op("GRU", x, *matrices, **options), ints(-1, 1, 2048))
            graph.output(graph.op("Softmax", graph.dense(x, weights(2048, 3))), ["length", 1, 3])
            self.nets.append(open_graph(graph.serialise()))

    def predict(self, sequences):
        for sequence in sequences:
            codes = np.array(list(map(AMINO_ACIDS.index, sequence)))
            np.mean([net.run(None, {"inputs": codes}) for net in self.nets], 0)
