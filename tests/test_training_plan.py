"""Which chains, and which stretches of them, each epoch shows a network."""

import numpy as np
import pytest
from pssp.alphabets import spell
from pssp.training.batches import Masking
from pssp.training.plan import Pool, plan_epoch
from pssp.training.recipe import Crops, Schedule, Source, read_recipe, with_files
from pssp.training.sources import read_clusters
from tiny_training import write_data


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_data(tmp_path_factory.mktemp("data"))


def test_crops_grow_and_cover_every_residue(data):
    source = Source(file="train.tsv")
    pools = [Pool(source, read_clusters(source, data, 8))]
    schedule = Schedule(epochs=2, batch_proteins=4, crops=Crops(first=2, last=8))
    first, second = (
        [each for batch in plan_epoch(pools, schedule, 0, epoch) for each in batch]
        for epoch in (0, 1)
    )
    assert len(first[0]) <= 4 < len(first[-1])
    assert set(map(len, second)) == {8}
    seen = {(each.chain.id, at) for each in first for at in range(each.part.start, each.part.stop)}
    assert len(seen) == sum(map(len, pools[0].chains))


def test_no_example_spans_a_break(file):
    path = file("id\tsequence\tss8\tbreaks\na\tMKVLAAGWC\tCHHHCCEEC\t5\n")
    source = Source(file=path.name)
    pools = [Pool(source, read_clusters(source, path.parent, 8))]
    [batch] = plan_epoch(pools, Schedule(epochs=1, batch_proteins=9), 0, 0)
    assert sorted((each.sequence, each.chain.ss8[each.part]) for each in batch) == [
        ("AGWC", "CEEC"),
        ("MKVLA", "CHHHC"),
    ]
    [later] = plan_epoch(pools, Schedule(epochs=2, batch_proteins=9), 0, 1)
    assert {id(each.chain) for each in later} == {id(each.chain) for each in batch}


def test_a_users_file_is_never_cut_by_the_recipes_sampling(data):
    sampled = {"file": "x", "cluster": "cluster30", "resample": False, "max_residues": 50}
    recipe = read_recipe(data / "recipe.toml", {"train": [sampled]})
    [source] = with_files(recipe, data / "train.tsv", None).train
    assert sum(map(len, read_clusters(source, data, 8))) == 121


def test_masking_shows_residues_as_x_and_falls_to_none():
    masking, residues = Masking(share=0.2, seed=0, steps=100), np.zeros((2000, 50), np.uint8)
    assert spell(np.unique(masking(0, residues)), "A" * 20 + "X") == "AX"
    shares = [np.mean(masking(step, residues) != 0) for step in (0, 50, 100)]
    assert shares == pytest.approx([0.2, 0.1, 0], abs=0.01)
    assert not residues.any()


def test_each_epoch_draws_one_member_of_each_cluster(data):
    source = Source(file="train.tsv", cluster="cluster30")
    pools = [Pool(source, read_clusters(source, data, 8))]
    drawn = [
        {
            each.chain.id
            for batch in plan_epoch(pools, Schedule(epochs=2, batch_residues=99), 0, epoch)
            for each in batch
        }
        for epoch in (0, 1)
    ]
    assert (
        [len({int(id[3:]) // 2 for id in ids}) for ids in drawn]
        == [len(ids) for ids in drawn]
        == [61, 61]
    )
    assert drawn[0] != drawn[1]
