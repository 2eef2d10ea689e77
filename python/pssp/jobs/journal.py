"""An output file that a later run can go on writing, and that appears only when it is whole."""

import hashlib
import json
import logging
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import filelock

from pssp.errors import PsspError
from pssp.files import PathLike
from pssp.jobs.job import Size
from pssp.outputs import open_partial, output_target, publish, write_text

log = logging.getLogger(__name__)

SECONDS_BETWEEN_ENTRIES = 2

_BLOCK = 1 << 20


class JournalledFile:
    """A partial file, with a journal that notes now and then how far it has come.

    Attributes:
        done: The proteins that the file holds.
    """

    def __init__(self, file: BinaryIO, journal: Path, target: Path, run: str) -> None:
        self.file, self._journal, self._target, self._run = file, journal, target, run
        self.done, self._bytes, self._checksum = self._recover()
        self.file.truncate(self._bytes)
        self._noted = time.monotonic()

    def _recover(self) -> tuple[Size, int, int]:
        name = self._target.name
        try:
            run, proteins, residues, size, checksum = json.loads(self._journal.read_bytes())
            if run == self._run and checksum == self._checksum_of(size):
                log.info("Resuming %s after %s proteins", name, f"{proteins:,}")
                return Size(proteins, residues), size, checksum
        except FileNotFoundError:
            return Size(0, 0), 0, 0
        except (TypeError, ValueError):
            pass
        log.info("Starting %s afresh: the input, model, options or software have changed", name)
        self._journal.unlink()
        return Size(0, 0), 0, 0

    def _checksum_of(self, size: int) -> int:
        self.file.seek(0)
        checksum = 0
        for start in range(0, size, _BLOCK):
            checksum = zlib.crc32(self.file.read(min(_BLOCK, size - start)), checksum)
        return checksum

    def append(self, data: bytes, size: Size) -> None:
        self.file.write(data)
        self.done = Size(self.done.proteins + size.proteins, self.done.residues + size.residues)
        self._bytes += len(data)
        self._checksum = zlib.crc32(data, self._checksum)
        if size.proteins and time.monotonic() - self._noted >= SECONDS_BETWEEN_ENTRIES:
            self.file.flush()
            entry = [self._run, self.done.proteins, self.done.residues, self._bytes, self._checksum]
            write_text(self._journal, [json.dumps(entry)])
            self._noted = time.monotonic()

    def publish(self) -> None:
        """Give the bytes their final name."""
        self.file.flush()
        os.fsync(self.file.fileno())  # a network file system may report a full disk only now
        self.file.close()
        publish(Path(self.file.name), self._target)


@contextmanager
def open_journalled(path: PathLike, run: str) -> Iterator[JournalledFile]:
    """Write beside `path` under a hidden name, which a failure leaves for the same `run` to resume."""
    target = output_target(path)
    name = hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]
    partial = target.with_name(f".pssp-{name}.partial")
    journal = partial.with_suffix(".journal")
    with _locked(partial.with_suffix(".lock"), target):
        file = open_partial(partial, target, "a+b")
        try:
            yield JournalledFile(file, journal, target, run)
            journal.unlink(missing_ok=True)
        finally:
            with suppress(OSError):  # a full disk has already been reported
                file.close()
            if not journal.exists():
                partial.unlink(missing_ok=True)


@contextmanager
def _locked(path: Path, target: Path) -> Iterator[None]:
    # A lock that is a mere file would outlive a killed run, and then keep it from resuming.
    lock = filelock.FileLock(path, blocking=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise PsspError(f"another pssp is writing {target}") from None
    except OSError:  # some cluster file systems have no locks
        pass
    try:
        yield
    finally:
        with suppress(OSError):  # Windows cannot delete an open file; there filelock does it
            path.unlink()
        lock.release()
