"""The catalog of the theme's words: overrides, plural forms, errors, and agreement with the code."""

import ast
import html
import json
import re
from pathlib import Path

import pytest
from harness import format_entry_toml

from encyclopedia import api
from encyclopedia.markdown.callouts import STANDARD_CALLOUT_TYPES
from encyclopedia.model.builtin_theme import read_default_messages
from encyclopedia.model.record_words import RECORD_PREFIX, RecordTranslator
from encyclopedia.model.words import WordCatalog, split_placeholders

ROOT = Path(__file__).parent.parent
DEFAULTS = read_default_messages()
WORDS_FILE = "templates/words.toml"


def write_site(project, words, language="en"):
    project.write_file("entries.toml", f'[site]\nlanguage = "{language}"\n' + format_entry_toml("a"))
    project.write_file(WORDS_FILE, words)


def list_texts(message):
    return [message] if isinstance(message, str) else list(message.values())


def test_override_changes_one_word_in_worker_processes(project, worker_start_method):
    write_site(project, '[frame]\nnext = "Weiter"\n[callout]\nnote = "Hinweis"')
    for name in "xyz":
        project.write_file(f"notes/guide/{name}.md", "> [!note]\n> Text.")
    assert api.build(project.root, jobs=2).ok
    text = project.read_page("guide/y").text
    assert "Weiter" in text and "Hinweis" in text and "Previous" in text and "Next" not in text
    (project.root / WORDS_FILE).unlink()
    assert api.build(project.root, jobs=2).ok
    assert project.find_output_files_containing("Weiter") == project.find_output_files_containing("Hinweis") == []


def test_undefined_rate_and_concordance_label_are_words_that_stay_text(project):
    example = """[[entry.example]]
text = "Recall is 1."
given = { labels = [1, 1], scores = [0.9, 0.7], threshold = 0.5 }
expect = { recall = 1 }
"""
    project.write_file("entries.toml", '[site]\nconcordance = "map.toml"\n' + format_entry_toml("a") + example)
    project.write_file("map.toml", '[[row]]\ntsk = "walrus"\nentries = "a"\n')
    project.write_file(WORDS_FILE, '[plot]\nundefined = "<b>l\'|"\n[search]\nconcordance_term = "Index : {term}"')
    project.run_command("build")
    (stops_json,) = re.findall("data-stops='([^'<]*)'>", project.read_file("site/a.html"))
    assert any("<b>l'|" in readings for readings, _ in json.loads(html.unescape(stops_json)))
    assert r"| \<b>l'\| |" in project.read_file("site/a.md")
    assert "Index : walrus" in project.read_file("site/special/search/pages-0.js")


def test_reworded_headings_keep_their_anchors_and_addresses(project):
    write_site(project, 'section.ledger = "Thesen"\npage.status = "Stand"\nkind_heading.concept = "Begriffe"')
    project.write_file("notes/n.md", "See [[a#Ledger]].")
    project.run_command("build")
    assert '<a id="ledger"></a>\n\n## Thesen' in project.read_file("site/a.md")
    assert "(a.md#ledger)" in project.read_file("site/n.md") and "Stand" in project.read_page("special/status").text
    assert "Begriffe" in project.read_page("special/kind/concepts").text
    assert project.find_broken_links() == []


@pytest.mark.parametrize(
    ("language", "categories", "expected"),
    [
        ("ru", "one few many other", "many 0|one 1|few 2|many 11|one 21|many 1\xa0000"),
        ("ar", "zero one two few many other", "zero 0|one 1|two 2|many 11|many 21|other 1,000"),
        ("fr-CA", "one other", "one 0|one 1|other 2|other 11|other 21|other 1\xa0000"),
        ("ko", "other", "other 0|other 1|other 2|other 11|other 21|other 1,000"),
        ("x-private", "one other", "other 0|one 1|other 2|other 11|other 21|other 1,000"),
        # A default is English, so it keeps the English rules, in which 0 is plural.
        ("fr", "", "0 results|1 result|2 results|11 results|21 results|1,000 results"),
    ],
)
def test_plural_form_follows_the_language(project, language, categories, expected):
    forms = [f'search.result_count.{category} = "{category} {{count}}"' for category in categories.split()]
    write_site(project, "\n".join(forms), language)
    project.write_file(
        "templates/markdown/entry.md",
        '{% for n in (0, 1, 2, 11, 21, 1000) %}{{ "search.result_count"|plain_word(count=n) }}|{% endfor %}',
    )
    project.run_command("build")
    assert project.read_file("site/a.md").strip().rstrip("|") == expected


@pytest.mark.parametrize(
    ("words", "position", "message", "hint"),
    [
        ('[frame]\nprevius = "x"', (2, 1), 'no word "frame.previus"', '"frame.previous"'),
        ('[frme]\nnext = "x"', (2, 1), 'no word "frme.next"', '"frame.next"'),
        ('text.embed_source = "Aus {pag}"', (1, 26), "no placeholder {pag}", '"{page}"'),
        ('frame.next = "{n}"', (1, 15), "no placeholder {n}", "no placeholders"),
        ('[search.result_count]\nfew = "x"\nother = "y"', (2, 1), '"few" is not a plural form', "one, other"),
        ('[search]\nresult_count = { one = "x" }', (2, 16), 'lacks the plural form "other"', "one, other"),
        ('[frame]\nnext = { other = "x" }', (2, 8), "takes no plural forms", "one string"),
        ("frame.next = 1", (1, 14), "must be a string", "delete the key"),
        ('frame.next = " "', (1, 14), "not blank", "delete the key"),
        ('frame = "x"', (1, 9), "is a table of words", "[frame]"),
    ],
)
def test_invalid_override_is_a_located_error(project, words, position, message, hint):
    write_site(project, words)
    (diagnostic,) = project.collect_diagnostics()
    assert (diagnostic["code"], diagnostic["file"]) == ("bad-word", WORDS_FILE)
    assert (diagnostic["line"], diagnostic["column"]) == position
    assert message in diagnostic["message"] and hint in diagnostic["hint"]


@pytest.mark.parametrize(
    ("path", "source", "message"),
    [
        ("html/footer.html", '\n{{ "frame.nxt"|word }}', 'did you mean "frame.next"'),
        ("html/footer.html", '\n{{ "text.embed_source"|word(pag=1) }}', "needs a value for {page}"),
        ("static/own.js", '\nformatWord("frame.nxt")', 'did you mean "frame.next"'),
        ("static/own.css", '\na::after { content: word("frame.nxt") }', 'did you mean "frame.next"'),
    ],
)
def test_invalid_lookup_is_a_located_error(project, path, source, message):
    write_site(project, "")
    project.write_file(f"templates/{path}", source)
    (diagnostic,) = api.build(project.root).diagnostics
    assert (diagnostic.code, diagnostic.file, diagnostic.line) == ("bad-template", f"templates/{path}", 2)
    assert message in diagnostic.message


def test_every_key_is_used_and_every_used_key_exists():
    files = [*ROOT.glob("encyclopedia/**/*.py"), *ROOT.glob("templates/*/*.*")]
    source = "\n".join(file.read_text(encoding="utf-8") for file in files)
    # A key may also be computed from a prefix, as in f"callout.{name}" or "state." ~ name.
    prefixes = tuple(re.findall(r"""["']([a-z_]+\.[a-z_.]*)(?:\{|" ~|(?<=\.)")""", source))
    literals = set(re.findall(r"""(?<=["'])[a-z_]+\.[\w.-]+(?=["'])""", source))
    unused_keys = [key for key in DEFAULTS if key not in literals and not key.startswith((RECORD_PREFIX, *prefixes))]
    assert unused_keys == []
    lookups = re.findall(r'format_word\(\s*"([^"]+)"|"([^"]+)"\|(?:plain_)?word\b', source)
    assert {key for pair in lookups for key in pair if key} - DEFAULTS.keys() == set()
    assert {key.removeprefix("callout.") for key in DEFAULTS if key.startswith("callout.")} == STANDARD_CALLOUT_TYPES


def test_record_messages_match_the_english_that_the_code_writes():
    """A message whose English was reworded in the code would silently stop being translated."""
    files = [file for package in ("read", "check", "model") for file in ROOT.glob(f"encyclopedia/{package}/**/*.py")]
    fragments = {"s"}
    for file in files:
        nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                fragments.update("".join(re.findall(r"[^\W\d]", part.lower())) for part in node.value.split("{}"))
    all_fragments = "\n".join(fragments)

    def is_written_by_code(literal):
        """Return whether `literal` is part of one string of the code, or a concatenation of whole strings."""
        letters = "".join(re.findall(r"[^\W\d]", literal.lower()))
        offsets = {0}
        for end in range(1, len(letters) + 1):
            if any(letters[start:end] in fragments for start in offsets):
                offsets.add(end)
        return letters in all_fragments or len(letters) in offsets

    literals = [
        (key, literal)
        for key, message in DEFAULTS.items()
        for text in list_texts(message)
        for literal in split_placeholders(text)[::2]
        if key.startswith(RECORD_PREFIX)
    ]
    assert [(key, literal) for key, literal in literals if not is_written_by_code(literal)] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("stated as proved and replicated", "STATED AS PROVED AND REPLICATED"),
        ("tested on 1,200 inputs", "TESTED ON 1,200 INPUTS"),
        ("Not proved: uses sorry through a.b.", "NOT PROVED: USES sorry THROUGH a.b."),
        (
            "a/b.md:1 was not read, because it has no text. The source holds the refuted ledger row x, the incomplete "
            "theorem y and 4 more.",
            "a/b.md:1 WAS NOT READ, BECAUSE IT HAS NO TEXT. THE SOURCE HOLDS THE REFUTED LEDGER ROW x, THE INCOMPLETE "
            "THEOREM y AND 4 MORE.",
        ),
        (
            "Step 2 (=) was tested on 9 inputs, with no counterexample; a side is undefined on 3 more. "
            "Inputs: x in real(0, 1), y in integer(0, 9), restricted by 1 condition in the display.",
            "STEP 2 (=) WAS TESTED ON 9 INPUTS, WITH NO COUNTEREXAMPLE; A SIDE IS UNDEFINED ON 3 MORE. "
            "INPUTS: x IN real(0, 1), y IN integer(0, 9), RESTRICTED BY 1 CONDITION IN THE DISPLAY.",
        ),
        ("It is a single value.", "IT IS A SINGLE VALUE."),
        (
            "Not checked: some diagnostic. Unknown. No source is cited.",
            "NOT CHECKED: some diagnostic. Unknown. NO SOURCE IS CITED.",
        ),
        ("Book equation Source", "BOOK EQUATION Source"),
        ("An author's heading", "An author's heading"),
    ],
)
def test_record_text_is_translated_and_its_values_are_not(text, expected):
    def convert_to_uppercase(text):
        return re.sub(r"\{\w+\}|(.)", lambda match: match[1].upper() if match[1] else match[0], text)

    overrides = {
        key: convert_to_uppercase(message)
        if isinstance(message, str)
        else frozendict((category, convert_to_uppercase(form)) for category, form in message.items())
        for key, message in DEFAULTS.items()
    }
    assert RecordTranslator(WordCatalog(DEFAULTS, frozendict(overrides))).translate(text) == expected
