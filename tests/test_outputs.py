import os
import stat
import zipfile

import pssp
import pytest
from pssp import outputs
from pssp.errors import list_some, printable
from xopen import xopen

MAGIC = {".gz": b"\x1f\x8b", ".bz2": b"BZh", ".xz": b"\xfd7zXZ", ".zst": b"\x28\xb5\x2f\xfd"}


@pytest.mark.parametrize("suffix", MAGIC)
def test_a_file_is_compressed_as_its_name_says(tmp_path, suffix):
    whole, pieces = tmp_path / f"whole.tsv{suffix.upper()}", tmp_path / f"pieces{suffix}"
    outputs.write_text(whole, ["one ", "two"])
    pieces.write_bytes(b"".join(outputs.compressed(data, pieces) for data in (b"one ", b"two")))
    for path in (whole, pieces):
        assert path.read_bytes().startswith(MAGIC[suffix])
        with xopen(path, threads=0) as file:
            assert file.read() == "one two"


@pytest.mark.parametrize("name", ["-", "x", "x.txt", "x.out", "x.TSV.gz", "x.gz", "v1.2", None])
def test_a_neutral_or_true_name_passes(name):
    outputs.check_extension(name, [".tsv"])


@pytest.mark.parametrize("name", ["x.xlsx", "x.PNG", "x.csv.xz", "x.tsv.zip", "x.tsv.gz.gz"])
def test_a_name_that_promises_something_else_is_refused(name):
    with pytest.raises(pssp.InputError, match=r"end its name in \.tsv"):
        outputs.check_extension(name, [".tsv"])


def test_two_outputs_are_not_one_file(file, tmp_path):
    old, new = file("old"), tmp_path / "new"
    os.link(old, tmp_path / "hard")
    (tmp_path / "soft").symlink_to(new)
    outputs.refuse_same_output(old, new, "-", None, None, os.devnull, os.devnull)
    for pair in ((old, tmp_path / "hard"), (new, tmp_path / "soft"), (new, new), ("-", "-")):
        with pytest.raises(pssp.InputError, match="two outputs"):
            outputs.refuse_same_output(*pair)


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_mode(file, tmp_path, mode):
    path = file("old")
    path.chmod(mode)
    with outputs.write_whole(path) as output:
        output.write(b"new")
        [partial] = tmp_path.glob(".*")
        assert partial.stat().st_mode & 0o077 == mode & 0o077
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)


def test_control_characters_do_not_reach_a_terminal(cli):
    assert printable("é\t\x1b]0;x\x07\x9b\r\u202e\n") == "é\t\\x1b]0;x\\x07\\x9b\\r\\u202e\n"
    assert list_some(["a\nb"]) == r"a\nb"
    for arguments, status in (
        (["predict", "\x1b]0;x\x07.fa"], 1),
        (["predict", "-m", "fast", "--skip-invalid", "-s", "MKV", "-s", ">\x1b]0;x\x07\n-"], 0),
        (["encodings", "morgan", "\x1b]0;x\x07"], 2),
    ):
        assert r"\x1b]0;x\x07" in cli(*arguments, status=status).stderr


def test_a_writer_may_seek_back(tmp_path):
    with outputs.write_whole(tmp_path / "a.zip") as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("first", "one")
        archive.writestr("second", "two")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert [archive.read(name) for name in ("first", "second")] == [b"one", b"two"]
