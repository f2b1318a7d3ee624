"""Test helpers: a temporary project that runs commands in this process, and a parser for its HTML pages."""

import contextlib
import io
import json
import os
import subprocess
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from encyclopedia.cli import main


def require_dependency(dependency, reason):
    """Return `dependency` if it is truthy. Otherwise skip the test with `reason`, or fail it in CI."""
    if not dependency:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return dependency


@dataclass
class CommandResult:
    exit_code: int
    stdout: str
    stderr: str


class HtmlPage(HTMLParser):
    """A parsed page. `text` is its visible text, and `sections` maps each h2 heading to the text under it.

    Both omit the sentence that describes each section of an entry.
    """

    HIDDEN_ELEMENTS = frozenset({"script", "style", "annotation", "template", "head"})
    INLINE_ELEMENTS = frozenset({"a", "b", "code", "em", "i", "mark", "span", "strong", "sub", "sup", "time"})

    def __init__(self, path):
        super().__init__()
        self.html = path.read_text(encoding="utf-8")
        self.start_tags, self._hidden_depth, self._text_segments = [], 0, [[]]
        self._is_in_description = False
        self.feed(self.html)
        segments = [" ".join("".join(segment).split()) for segment in self._text_segments]
        self.text = " ".join(segments)
        self.sections = dict(zip(segments[1::2], segments[2::2], strict=True))

    def handle_starttag(self, tag, attrs):
        self.start_tags.append((tag, dict(attrs)))
        self._handle_tag_boundary(tag, 1)
        self._is_in_description = dict(attrs).get("class") == "description"

    def handle_endtag(self, tag):
        self._handle_tag_boundary(tag, -1)
        self._is_in_description = False

    def _handle_tag_boundary(self, tag, depth_change):
        self._hidden_depth += depth_change * (tag in self.HIDDEN_ELEMENTS)
        if tag == "h2":
            self._text_segments.append([])
        elif tag not in self.INLINE_ELEMENTS:
            self._text_segments[-1].append(" ")

    def handle_data(self, data):
        if not (self._hidden_depth or self._is_in_description):
            self._text_segments[-1].append(data)

    def count_elements(self, tag_name):
        return sum(tag == tag_name for tag, _ in self.start_tags)

    def list_links(self, rel=""):
        anchors = (attrs for tag, attrs in self.start_tags if tag == "a" and "href" in attrs)
        return [unquote(attrs["href"]) for attrs in anchors if not rel or attrs.get("rel") == rel]


class Project:
    """A project directory, with helpers to edit it, run commands in it and read its output."""

    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.site_directory = self.root / "site"

    def write_file(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)

    def read_file(self, path):
        return (self.root / path).read_bytes().decode()

    def replace_in_file(self, path, old, new):
        text = self.read_file(path)
        assert old in text, f"{path} does not contain {old!r}"
        self.write_file(path, text.replace(old, new, 1))

    def run_git(self, *arguments, repo="."):
        result = subprocess.run(["git", *arguments], cwd=self.root / repo, capture_output=True, text=True, check=True)
        return result.stdout.strip()

    def commit_all(self, repo="."):
        if not (self.root / repo / ".git").exists():
            self.run_git("init", "--quiet", "--initial-branch=main", repo=repo)
        self.run_git("add", "--all", repo=repo)
        self.run_git("commit", "--quiet", "--allow-empty", "--message=Change", repo=repo)
        return self.run_git("rev-parse", "HEAD", repo=repo)

    def run_command(self, *arguments, expected_exit_code=0):
        """Run the CLI in the project directory and assert its exit code. `expected_exit_code=None` accepts any."""
        stdout, stderr = io.StringIO(), io.StringIO()
        with contextlib.chdir(self.root), contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
            try:
                exit_code = main(arguments)
            except SystemExit as system_exit:
                exit_code = system_exit.code
        assert expected_exit_code in (None, exit_code), f"exit code {exit_code}\n{stdout.getvalue()}{stderr.getvalue()}"
        return CommandResult(exit_code, stdout.getvalue(), stderr.getvalue())

    def collect_diagnostics(self):
        return json.loads(self.run_command("check", "--format", "json", expected_exit_code=None).stdout)

    def collect_diagnostic_codes(self):
        return [problem["code"] for problem in self.collect_diagnostics()]

    def get_page_status(self, page_id):
        (row,) = json.loads(self.run_command("status", page_id, "--format", "json", expected_exit_code=None).stdout)
        return row

    def read_page(self, page_id):
        return HtmlPage(self.site_directory / f"{page_id}.html")

    def build_and_read_page(self, page_id):
        self.run_command("build")
        return self.read_page(page_id)

    def read_output_files(self):
        files = sorted(path for path in self.site_directory.rglob("*") if path.is_file())
        return {path.relative_to(self.site_directory).as_posix(): path.read_bytes() for path in files}

    def find_output_files_containing(self, word):
        return [path for path, data in self.read_output_files().items() if word.lower().encode() in data.lower()]

    def find_broken_links(self):
        """Return (page path, href) for each relative URL in the HTML whose file or fragment does not exist."""
        pages = {path: HtmlPage(path) for path in self.site_directory.rglob("*.html")}
        ids_by_page = {path: {attrs.get("id") for _, attrs in page.start_tags} for path, page in pages.items()}
        broken_links = []
        for path, page in pages.items():
            for href in filter(None, (attrs.get(key) for _, attrs in page.start_tags for key in ("href", "src"))):
                url = urlsplit(href)
                target = Path(os.path.normpath(path.parent / unquote(url.path))) if url.path else path
                target_exists = target.is_file() and (
                    not url.fragment or unquote(url.fragment) in ids_by_page.get(target, ())
                )
                if not (url.scheme or url.netloc or target_exists):
                    broken_links.append((path.relative_to(self.site_directory).as_posix(), href))
        return broken_links


def format_entry_toml(entry_id, *lines, title=None, definition="Something."):
    """Return an [[entry]] table as TOML. The extra `lines` start at line 5."""
    required_lines = [
        "[[entry]]",
        f'id = "{entry_id}"',
        f'title = "{title or entry_id}"',
        f"definition = '''{definition}'''",
    ]
    return "\n".join([*required_lines, *lines]) + "\n\n"
