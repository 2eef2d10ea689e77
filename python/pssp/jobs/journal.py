"""An output file that a later run can go on writing, and that appears only when it is whole."""

import hashlib
import json
import logging
import os
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

from pssp.errors import PsspError
from pssp.files import PathLike
from pssp.outputs import output_target, write_whole

log = logging.getLogger(__name__)

SECONDS_BETWEEN_ENTRIES = 2

_BLOCK = 1 << 20


class JournalledFile:
    """Writes beside `path` under a hidden name, noting now and then how far it has come.

    `run` identifies the input, the model and the format; only the same run resumes. Without one,
    as for a pipe, nothing is kept after a failure.

    Attributes:
        proteins: How many have been written.
    """

    def __init__(self, path: PathLike, run: str | None) -> None:
        self._target = output_target(path)
        name = hashlib.sha256(bytes(Path(self._target.name))).hexdigest()[:12]
        self._partial = self._target.with_name(f".pssp-{name}.partial")
        self._journal = self._partial.with_suffix(".journal")
        self._run = run
        self.file: BinaryIO = self._partial.open("a+b")
        self._lock()
        self.proteins, self._size, self._checksum = self._recover()
        self.file.truncate(self._size)
        self._noted = time.monotonic()

    def _lock(self) -> None:
        if sys.platform == "win32":
            return
        import fcntl

        try:
            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.path.samestat(os.fstat(self.file.fileno()), self._partial.stat()):
                raise FileNotFoundError  # the other run has just given this file its final name
        except (BlockingIOError, FileNotFoundError):
            self.file.close()
            raise PsspError(f"another pssp is writing {self._target}") from None
        except OSError:  # some cluster file systems have no locks
            pass

    def _recover(self) -> tuple[int, int, int]:
        with suppress(OSError, TypeError, ValueError):
            run, proteins, size, checksum = json.loads(self._journal.read_bytes())
            if self._run and run == self._run and checksum == self._checksum_of(size):
                log.info("Resuming %s after %s proteins", self._target.name, f"{proteins:,}")
                return proteins, size, checksum
        self._journal.unlink(missing_ok=True)
        return 0, 0, 0

    def _checksum_of(self, size: int) -> int:
        self.file.seek(0)
        checksum = 0
        for start in range(0, size, _BLOCK):
            checksum = zlib.crc32(self.file.read(min(_BLOCK, size - start)), checksum)
        return checksum

    def append(self, data: bytes, proteins: int) -> None:
        self.file.write(data)
        self.proteins += proteins
        self._size += len(data)
        self._checksum = zlib.crc32(data, self._checksum)
        if self._run and proteins and time.monotonic() - self._noted >= SECONDS_BETWEEN_ENTRIES:
            self.file.flush()
            with write_whole(self._journal) as journal:
                journal.write(
                    json.dumps([self._run, self.proteins, self._size, self._checksum]).encode()
                )
            self._noted = time.monotonic()

    def publish(self) -> None:
        """Give the bytes their final name."""
        self.file.flush()
        os.fsync(self.file.fileno())  # a network file system may report a full disk only now
        if sys.platform == "win32":  # which cannot rename an open file; elsewhere, keep the lock
            self.file.close()
        self._partial.replace(self._target)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        with suppress(OSError):  # a full disk has already been reported
            self.file.close()
        if error is None or not self._journal.exists():
            self._partial.unlink(missing_ok=True)
            self._journal.unlink(missing_ok=True)
