"""How much counting the padding, and feeding true labels, inflate a decoder's score.

    python benches/inflation.py RUN_FOLDER TEST_SET

Neither is a way to predict: this is for reading published figures.
"""

import sys
from pathlib import Path

import numpy as np
import pssp
from pssp.alphabets import STATES8, spell
from pssp.inference.model_file import MODEL_FILE, read_card
from pssp.inference.windows import equal_pieces
from pssp.report.tables import Table
from pssp.training.batches import Collator
from pssp.training.networks.build import build_network
from pssp.training.plan import Example, Pool
from pssp.training.recipe import DecoderSettings, Source

PADDED_LENGTH = 700


def with_true_labels(folder, chains):
    card = read_card(folder / MODEL_FILE)
    [(name, member)] = card.members.items()
    table = np.array(member["encoding"], np.float32)
    settings = DecoderSettings(**card.recipe["network"] | {"feed_own_state": False})
    network = build_network(settings, table.shape[1])
    with np.load(folder / f"{name}.checkpoint.npz") as stored:
        network.set_weights([stored[key] for key in stored.files if key.startswith("best")])
    pool, collate = Pool(Source(file=""), []), Collator(table, {"p3": 0, "p8": 1})
    for chain in chains:
        pieces = [Example(chain, part, pool) for part in equal_pieces(len(chain), settings.window)]
        logits = network.predict_on_batch(collate(pieces, settings.window)[0])
        rows = np.concatenate(
            [row[: len(piece)] for row, piece in zip(logits, pieces, strict=True)]
        )
        ss3, ss8 = spell(rows[:, :3].argmax(1), "HEC"), spell(rows[:, 3:].argmax(1), STATES8)
        yield pssp.Chain(id=chain.id, ss3=ss3, ss8=ss8)


def main(folder, test_set):
    chains, rows = pssp.read_labels(test_set), []
    ways = {
        "its own output": pssp.predict(chains, folder, allow_dna=True),
        "true labels": list(with_true_labels(Path(folder), chains)),
        "true labels, and only repeats them": [
            pssp.Chain(id=chain.id, ss8="C" + chain.ss8[:-1]) for chain in chains
        ],
    }
    for fed, predictions in ways.items():
        scores = pssp.score(chains, predictions)
        real = scores.residues / (PADDED_LENGTH * scores.chains)
        rows.append([fed, "real residues", scores.q3, scores.q8])
        # Padding has a token of its own, so it is counted as right.
        rows.append(
            [fed, "padding too", *(q * real + 100 * (1 - real) for q in (scores.q3, scores.q8))]
        )
    print(Table("", ["Fed", "Counted", "Q3", "Q8"], rows, labels=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
