"""Where formatted predictions go: a stream, a file that appears whole, or a file a protein."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from pssp.errors import InputError
from pssp.files import PathLike
from pssp.formats.writers import Writer
from pssp.jobs.job import Output, Size
from pssp.outputs import InputsToKeep, write_whole


def check_room(writer: Writer, proteins: int) -> None:
    """Raise if one file of this format cannot hold so many."""
    if writer.one_protein and proteins > 1:
        raise InputError(f"{writer.one_protein}; use --outdir to write a file for each protein")


def write_pieces(output: PathLike, writer: Writer, pieces: Iterable[bytes]) -> None:
    with write_whole(output) as file:
        if writer.convert is None:
            for data in pieces:
                file.write(data)
                file.flush()
            return
        from tempfile import TemporaryFile

        # Beside the output if it can be, since the system's temporary folder may be small.
        folder = os.path.dirname(file.name) if file.readable() else None
        with TemporaryFile(dir=folder) as packed:
            packed.writelines(pieces)
            packed.seek(0)
            writer.convert(packed, file)


def write_resumably(
    output: PathLike, writer: Writer, run: str, outputs_after: Callable[[Size], Iterable[Output]]
) -> None:
    """`outputs_after(done)` gives what follows the proteins that a stopped `run` has written."""
    from pssp.jobs.journal import open_journalled

    with open_journalled(output, run) as journalled:
        for piece in outputs_after(journalled.done):
            journalled.append(piece.parts[0], piece.size)
        if writer.convert is None:
            journalled.publish()
            return
        journalled.file.seek(0)
        with write_whole(output) as file:
            writer.convert(journalled.file, file)


def write_folder(
    folder: Path,
    writer: Writer,
    outputs: Iterable[Output],
    *,
    earlier_ids: Iterable[str],
    inputs: Sequence[PathLike],
) -> None:
    """Write a file a protein. The names of `earlier_ids` are left to the shards that have them."""
    from pssp.jobs.file_names import FileNames

    if folder.is_file():
        raise InputError.at(folder, "this is a file; name a folder")
    folder.mkdir(parents=True, exist_ok=True)
    input_files = InputsToKeep(inputs)
    with FileNames(earlier_ids) as names:
        for output in outputs:
            for id, body in zip(output.ids, output.parts, strict=True):
                path = folder / f"{names.take(id)}{writer.extensions[0]}"
                input_files.refuse_overwriting(path)
                if path.is_symlink():  # which could lead out of the folder
                    path.unlink()
                write_pieces(path, writer, [writer.header + body])
