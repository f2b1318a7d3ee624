"""The specimen project with every word of the catalog replaced, which exposes any word that is not in the catalog."""

import html
import json
import re
import shutil
from collections import defaultdict
from html.parser import HTMLParser
from string import ascii_lowercase

import pytest
import tomli_w
from harness import Project

from encyclopedia.model.builtin_theme import read_default_messages
from encyclopedia.model.words import split_placeholders

CYRILLIC_LETTERS = "абцдефгхийклмнопярстувшжыз"
TO_CYRILLIC = str.maketrans(ascii_lowercase + ascii_lowercase.upper(), CYRILLIC_LETTERS + CYRILLIC_LETTERS.upper())
# Each word contains the syntax of HTML, Markdown, JavaScript and CSS.
SYNTAX_CHARACTERS = "<б>&*ш*\"'\\"
# The diagnostics that the specimen's pages quote, which stay English, then a product, a suffix and the reviewer.
UNTRANSLATED_PATTERN = re.compile(r"invalid TeX: .*|[Tt]he evaluator does not read .*? here|\bLean\b|\.html|\bTest\b")


def pseudo_translate(text):
    parts = list(split_placeholders(text))
    parts[::2] = [part.translate(TO_CYRILLIC) for part in parts[::2]]
    parts[1::2] = [f"{{{name}}}" for name in parts[1::2]]
    return "".join(parts) + SYNTAX_CHARACTERS


@pytest.fixture(scope="module")
def translated_project(specimen_project, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("translated") / "my project")
    shutil.copytree(specimen_project.root, project.root, dirs_exist_ok=True)
    words = {
        key: pseudo_translate(message)
        if isinstance(message, str)
        else {category: pseudo_translate(text) for category, text in message.items()}
        for key, message in read_default_messages().items()
    }
    project.write_file("templates/words.toml", tomli_w.dumps(words))
    project.run_command("build")
    return project


class VisibleTextParser(HTMLParser):
    """Collects each text node and descriptive attribute outside code and formulas, and the ids and addresses."""

    def __init__(self, source):
        super().__init__()
        self.texts, self.ids_and_addresses, self._skipped_depth = [], set(), 0
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self._skipped_depth += tag in ("script", "style", "code", "pre", "math")
        self.texts += [
            value
            for name, value in attrs
            if name in ("alt", "aria-label", "placeholder", "title", "data-copy") and value
        ]
        self.ids_and_addresses.update(value for name, value in attrs if name in ("id", "href"))

    def handle_endtag(self, tag):
        self._skipped_depth -= tag in ("script", "style", "code", "pre", "math")

    def handle_data(self, data):
        if not self._skipped_depth:
            self.texts.append(data)


def list_visible_texts(path, source):
    if path.endswith(".html"):
        return VisibleTextParser(source).texts
    source = re.sub(r"(?s)(`+|\$\$?).*?\1|\]\([^)]*\)|(?<!\\)<[^>]*>|\[[!^][^\]]*\]", "\n", source)
    return html.unescape(source).splitlines()


def list_latin_phrases(text):
    """Return each run of Latin words in `text`, without hexadecimal numbers and single letters."""
    text = re.sub(r"\b[0-9a-f]{7,}\b", ".", UNTRANSLATED_PATTERN.sub(".", text))
    return re.findall(r"[A-Za-z]{2,}(?: [A-Za-z]+)*", text)


def test_pages_contain_no_word_outside_the_catalog(translated_project):
    root = translated_project.root
    source_files = [
        file
        for file in root.rglob("*")
        if file.is_file()
        and {"site", "templates", ".git", ".encyclopedia", "reviews.toml"}.isdisjoint(file.relative_to(root).parts)
    ]
    source_text = "\n".join(f"{file.relative_to(root)}\n{file.read_text(encoding='utf-8')}" for file in source_files)
    # A summary of a note omits its link targets and tags.
    unmarked_text = re.sub(r"\[\[[^]|]*\||\]\([^)]*\)|</?[a-z]+>", "", source_text)
    source_words = f" {' '.join(re.findall('[A-Za-z]+', source_text + unmarked_text))} "
    paths_by_phrase = defaultdict(list)
    for path, content in translated_project.read_output_files().items():
        if path.endswith((".html", ".md", "llms.txt")):
            for phrase in list_latin_phrases("\n".join(list_visible_texts(path, content.decode()))):
                if f" {phrase} " not in source_words:
                    paths_by_phrase[phrase].append(path)
    assert {phrase: paths[0] for phrase, paths in paths_by_phrase.items()} == {}


def test_words_stay_text_in_every_format(translated_project, open_page):
    for path, content in translated_project.read_output_files().items():
        if path.endswith(".html"):
            # An unescaped quote would end an attribute, and an unescaped `<` is invalid.
            assert "<б" not in content.decode() and '*"' not in content.decode().replace('*">', ""), path
        elif path.endswith(".md"):
            assert "*ш*" not in re.sub(r"(?s)(`+).*?\1", "", content.decode()), path
    page = open_page("guide/fieldwork", translated_project.site_directory)
    assert page.get_attribute(".scheme", "title") == pseudo_translate("Dark colours")
    content = page.evaluate("getComputedStyle(document.querySelector('.dead-link'), '::after').content")
    assert json.loads(content).strip() == pseudo_translate("[no page]")
    page.fill("[type=search]", "qqqq")
    expected = pseudo_translate("Nothing found for “{query}”").replace("{query}", "qqqq")
    page.get_by_text(expected, exact=True).wait_for()


def read_machine_values(entries_json):
    def drop_display_text(table):
        text_keys = ("label", "remark", "places") if table.get("kind") in ("fact", "use", "pointer", "absence") else ()
        return {
            key: value
            for key, value in table.items()
            if key not in text_keys and (key, table.get("kind")) != ("source", "use")
        }

    return json.loads(entries_json, object_hook=drop_display_text)


def test_addresses_reviews_and_diagnostics_do_not_depend_on_the_words(specimen_project, translated_project):
    original_files, translated_files = specimen_project.read_output_files(), translated_project.read_output_files()
    paths = [path for path in original_files if not path.startswith("special/search/")]
    assert paths == [path for path in translated_files if not path.startswith("special/search/")]
    for path in filter(lambda path: path.endswith(".html"), paths):
        original, translated = (VisibleTextParser(files[path].decode()) for files in (original_files, translated_files))
        assert original.ids_and_addresses == translated.ids_and_addresses, path
    assert read_machine_values(original_files["entries.json"]) == read_machine_values(translated_files["entries.json"])
    for arguments in (["check"], ["status"], ["status", "--format", "json"]):
        original, translated = (
            project.run_command(*arguments, expected_exit_code=None)
            for project in (specimen_project, translated_project)
        )
        assert original.stdout == translated.stdout
