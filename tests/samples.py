"""Small inputs that the tests write for themselves."""

import random

from pssp.alphabets import AMINO_ACIDS

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
DSSP_HEADER = "  #  RESIDUE AA STRUCTURE BP1 BP2  ACC".ljust(132) + "Z-CA"


def sequences(count, shortest=20, longest=120, seed=0):
    rng = random.Random(seed)
    return [
        "".join(rng.choices(AMINO_ACIDS, k=rng.randint(shortest, longest))) for _ in range(count)
    ]


def fasta(proteins):
    return "".join(f">p{index}\n{sequence}\n" for index, sequence in enumerate(proteins))


def learnable_table(count, seed=0):
    """Each residue's state follows from its letter, so a network learns it in a few steps."""
    states = str.maketrans(AMINO_ACIDS, "HCCHECTEHHHSCHGCEEBE")
    rows = (
        f"s{seed}_{i}\t{each}\t?{each[1:].translate(states)}\t{i // 2}\n"
        for i, each in enumerate(sequences(count, 9, 16, seed))
    )
    return "id\tsequence\tss8\tcluster30\n" + "".join(rows)


def dssp_row(
    serial, number=None, aa="A", state=" ", chain="A", insertion=" ", partners=(0, 0), x=2.9
):
    number = serial if number is None else number
    return (
        f"{serial:>5}{number:>5}{insertion}{chain} {aa}  {state}     -  {partners[0]:>4}{partners[1]:>4}"
        f"  154     -2,-0.2     2,-0.4     0, 0.0    13,-0.1  -0.866 360.0 -90.9-160.5-179.9"
        f" {x:6.1f}  -30.5   40.0"
    )


def dssp_gap(serial, mark="! "):
    return dssp_row(serial, "", chain=" ").replace(" A ", f" {mark}", 1)


def dssp(*rows, header=DSSP_HEADER):
    return "\n".join([header, *rows, ""])
