"""Read the project files that a review covers, from the working tree or at a revision."""

from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct

from encyclopedia.model.project import PROJECT_REPO
from encyclopedia.model.settings import Repo
from encyclopedia.read.citations.cited_file import CitedFile
from encyclopedia.read.file_system import SourceReadError, decode_text, read_file
from encyclopedia.read.git.repository import Repository


class ReviewFileReader(Struct, frozen=True):
    """Reads files under `root`, at `revision` if it is set. An unreadable file is treated as empty."""

    root: Path
    revision: str = ""

    def read_text(self, file: str) -> str:
        """Return the text of `file`."""
        with suppress(SourceReadError):
            return decode_text(self._read_bytes(file), file)
        return ""

    def hash_file(self, file: str) -> str:
        """Return the hash of `file` that a review stores."""
        return CitedFile(self._read_bytes(file), file).hash_ranges(())

    def _read_bytes(self, file: str) -> bytes:
        with suppress(SourceReadError):
            if self.revision and not file.startswith("../"):
                with closing(Repository(PROJECT_REPO, self.root, Repo(rev=self.revision))) as repository:
                    return repository.read_bytes(file) or b""
            return read_file(str(self.root / file), file) or b""
        return b""
