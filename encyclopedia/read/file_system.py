"""Read files under one root, from disk or from a commit, without ever leaving that root."""

import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import accumulate
from pathlib import Path

from encyclopedia.diagnostics import Problem, ProblemError, SourceLocation
from encyclopedia.diagnostics.access import require_access
from encyclopedia.model.address import normalize_nfc
from encyclopedia.model.project import MANIFEST_FILE

MAX_FILE_BYTES = 50_000_000
MAX_DIRECTORY_DEPTH = 64


class SourceReadError(ProblemError):
    """A file cannot be used. `line` is the line of the error, or 0; the caller supplies the rest of the location."""

    def __init__(self, code: str, message: str, hint: str = "", line: int = 0) -> None:
        super().__init__(Problem(code, message, SourceLocation(line=line), hint))


def decode_text(data: bytes, name: str) -> str:
    """Decode `data`, the content of the file `name`, as UTF-8. CRLF becomes LF, so line numbers match git's."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SourceReadError("bad-encoding", f"{name} is not UTF-8 (line {line})", "save it as UTF-8", line) from None
    if "\0" in text:
        raise SourceReadError("bad-encoding", f"{name} is not UTF-8 text: it holds a null byte", "save it as UTF-8")
    return text.replace("\r\n", "\n") if "\r" in text else text


def split_lines(text: str) -> list[str]:
    """Split `text` into lines as git counts them: only a line feed ends a line."""
    return text.removesuffix("\n").split("\n") if text else []


def is_utf8(path: str) -> bool:
    """Return whether `path`, as the operating system returned it, can be encoded in a page or in the lock."""
    return path == path.encode(errors="replace").decode()


def require_utf8(path: str) -> None:
    """Raise `SourceReadError` if `path` cannot be encoded as UTF-8."""
    if not is_utf8(path):
        raise SourceReadError("bad-encoding", f"the file name {path!a} is not UTF-8", "rename it")


def iterate_path_prefixes(path: str) -> Iterator[str]:
    """Yield each ancestor of `path` from the top down, then `path` itself."""
    return accumulate(path.split("/"), "{}/{}".format)


def format_relative_path(path: Path, root: Path) -> str:
    """Return `path` relative to `root` with forward slashes. A path on another drive stays absolute."""
    return Path(os.path.relpath(path, root) if path.drive == root.drive else path).as_posix()


def list_pattern_components(pattern: str) -> list[str]:
    """Return the components of the glob `pattern`, without empty ones and ".". A backslash separates them too."""
    return [component for component in pattern.replace("\\", "/").split("/") if component not in ("", ".")]


def get_path_sort_key(path: str) -> list[str | int]:
    """Return a sort key for `path` that puts ch2 before ch10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d{1,18})", path))]


class FileSystem(ABC):
    """A read-only file tree. Paths are relative to its root, with forward slashes."""

    def read_bytes(self, path: str) -> bytes | None:
        """Return the content of `path`, or None if there is no such file."""
        self.validate_path(path)
        return self._read_validated_path(path)

    def validate_path(self, path: str) -> None:
        """Raise `SourceReadError` if `path` is outside the root or inside .git."""
        parts = path.lower().split("/")
        if ".." in parts or ".git" in parts or path.startswith("/") or os.path.isabs(path) or "\0" in path:
            raise SourceReadError("outside-path", f"{path} is outside its project or repository")

    @abstractmethod
    def _read_validated_path(self, path: str) -> bytes | None: ...

    @abstractmethod
    def resolve_symlinks(self, path: str) -> str:
        """Return the path that `path` refers to after following all symbolic links."""

    @abstractmethod
    def list_directory(self, directory: str) -> dict[str, bool]:
        """Map each name in `directory` to whether it is a directory."""

    def is_directory(self, path: str) -> bool:
        """Return whether `path` is a directory."""
        self.validate_path(path)
        directory, _, name = path.rpartition("/")
        return path == "." or self.list_directory(directory).get(name, False)

    def is_output_directory(self, directory: str) -> bool:
        """Return whether `directory` contains a generated site."""
        return MANIFEST_FILE in self.list_directory(directory)

    def list_files(self, directory: str = "", skip: Callable[[str], bool] = lambda path: False) -> list[str]:
        """Return the sorted paths under `directory`, omitting dotfiles and directories that match `skip`."""
        file_paths: list[str] = []
        pending_directories = [directory]
        while pending_directories:
            parent = pending_directories.pop()
            if parent.count("/") >= MAX_DIRECTORY_DEPTH:
                message = f"the directories under {parent[:60]}… are nested over {MAX_DIRECTORY_DEPTH} deep"
                raise SourceReadError("file-limit", message, "move or ignore them")
            for name, is_directory in self.list_directory(parent).items():
                path = f"{parent}/{name}" if parent else name
                if name.startswith(".") or (is_directory and skip(path)):
                    continue
                (pending_directories if is_directory else file_paths).append(path)
        return sorted(file_paths)

    def find_files(self, pattern: str) -> list[str]:
        """Return the files that match the glob `pattern`, in natural order. `**` matches any number of directories."""
        self.validate_path(pattern)
        *directory_patterns, name_pattern = list_pattern_components(pattern) or [""]
        parents: Iterable[str] = [""]
        for directory_pattern in directory_patterns:
            if directory_pattern == "**":
                descendants = {path.rpartition("/")[0] for parent in parents for path in self.list_files(parent)}
                parents = descendants | set(parents)
            else:
                parents = self._match_children(parents, directory_pattern, match_directories=True)
        paths = sorted(self._match_children(parents, name_pattern, match_directories=False), key=get_path_sort_key)
        for path in paths:
            require_utf8(path)
        return paths

    def _match_children(self, parents: Iterable[str], pattern: str, *, match_directories: bool) -> list[str]:
        if set(pattern).isdisjoint("*?["):
            return [
                f"{parent}/{pattern}" if parent else pattern
                for parent in parents
                if self.list_directory(parent).get(pattern) == match_directories
            ]
        return [
            f"{parent}/{name}" if parent else name
            for parent in parents
            for name, is_directory in self.list_directory(parent).items()
            if is_directory == match_directories
            and (name == pattern or (fnmatchcase(name, pattern) and name[0] != "."))
        ]


class DiskFileSystem(FileSystem):
    """A directory on disk. Symbolic links are followed only within it."""

    def __init__(self, root: Path) -> None:
        self.root = os.path.realpath(root)
        self._entries_by_directory: dict[str, dict[str, bool]] = {}
        self._symlinks: set[str] = set()

    def get_absolute_path(self, path: str) -> str:
        """Return the absolute form of `path`. Raise `SourceReadError` if it resolves to outside the root."""
        self.validate_path(path)
        absolute_path = os.path.join(self.root, path)
        directory, _, name = path.rpartition("/")
        is_regular_entry = name in self.list_directory(directory) and path not in self._symlinks
        if not is_regular_entry:
            self._require_inside_root(absolute_path, path)
        return absolute_path

    def resolve_symlinks(self, path: str) -> str:
        if not path:
            return path
        directory, _, name = path.rpartition("/")
        if name in self.list_directory(directory) and path not in self._symlinks:
            return f"{self.resolve_symlinks(directory)}/{name}".lstrip("/")
        return os.path.realpath(f"{self.root}/{path}")[len(self.root) :].replace(os.sep, "/").lstrip("/")

    def is_symlink(self, path: str) -> bool:
        """Return whether `path` is a symbolic link."""
        return path.rpartition("/")[2] in self.list_directory(path.rpartition("/")[0]) and path in self._symlinks

    def _require_inside_root(self, absolute_path: str, path: str) -> None:
        real_path, root = (
            os.path.normcase(os.path.join(item, "")) for item in (os.path.realpath(absolute_path), self.root)
        )
        if not real_path.startswith(root) or ".git" in real_path.removeprefix(root).lower().split(os.sep):
            hint = "copy the file in, or declare its directory under [repos]"
            raise SourceReadError("outside-path", f"{path} is a link that leaves its project or repository", hint)

    def _read_validated_path(self, path: str) -> bytes | None:
        return read_file(self.get_absolute_path(path), path)

    def list_directory(self, directory: str) -> dict[str, bool]:
        if directory not in self._entries_by_directory:
            absolute_path = os.path.join(self.root, directory)
            self._require_inside_root(absolute_path, directory)
            try:
                with os.scandir(absolute_path) as scan:
                    # macOS may list a name in NFD. It also opens the NFC name, which is the one that git stores.
                    is_macos = sys.platform == "darwin"
                    entries = {normalize_nfc(entry.name) if is_macos else entry.name: entry for entry in scan}
            except PermissionError as error:
                raise SourceReadError("unreadable-file", f"cannot read {directory or '.'}: {error.strerror}") from None
            except OSError, ValueError:
                entries = {}
            self._symlinks.update(
                f"{directory}/{name}".lstrip("/") for name, entry in entries.items() if entry.is_symlink()
            )
            self._entries_by_directory[directory] = {
                name: self._is_traversable_directory(entry, absolute_path) for name, entry in entries.items()
            }
        return self._entries_by_directory[directory]

    def _is_traversable_directory(self, entry: os.DirEntry[str], parent: str) -> bool:
        if not entry.is_symlink():
            return entry.is_dir()
        # Following a link to outside the root would escape it, and following one to an ancestor would loop.
        real_path = Path(os.path.realpath(entry.path))
        ancestors = (Path(os.path.realpath(directory)) for directory in (Path(parent), *Path(parent).parents))
        return (
            real_path.is_dir()
            and real_path.is_relative_to(self.root)
            and not any(ancestor.is_relative_to(real_path) for ancestor in ancestors)
        )


def read_file(absolute_path: str, name: str) -> bytes | None:
    """Return the content of the regular file at `absolute_path`, or None if there is none. Errors call it `name`."""
    try:
        if not os.path.isfile(absolute_path):
            require_access(absolute_path)
            return None
        with open(absolute_path, "rb", buffering=0) as file:
            enforce_file_size_limit(os.fstat(file.fileno()).st_size, name)
            return file.readall()
    except OSError as error:
        raise SourceReadError("unreadable-file", f"cannot read {name}: {error.strerror}") from None


def read_text_or_empty(file_system: FileSystem, path: str) -> str:
    """Return the text of `path`, or "" if it is absent or unreadable."""
    with suppress(SourceReadError):
        return decode_text(file_system.read_bytes(path) or b"", path)
    return ""


def enforce_file_size_limit(size: int, path: str) -> None:
    """Raise `SourceReadError` if the `size` of `path`, in bytes, exceeds the limit."""
    if size > MAX_FILE_BYTES:
        raise SourceReadError("file-limit", f"{path} has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}")
