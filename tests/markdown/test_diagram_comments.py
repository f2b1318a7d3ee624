"""The comments of a diagram are private, in every diagram language. A code listing keeps its comments."""

import pytest
from harness import format_entry_toml

from encyclopedia.markdown.comments import strip_comments
from encyclopedia.markdown.diagrams.comments import remove_diagram_comments
from encyclopedia.read.privacy.public_text import get_public_lines

SOURCES_BY_LANGUAGE = {
    "dot": '# zsecret\na -> b [URL="https://x.org/#y", color="#f00"] // zsecret\n/* zsecret\nzsecret */\nzpublic',
    "tikz": "% zsecret\n\\node {5\\% zpublic}; % zsecret",
    "plantuml": "' zsecret\na -> b : it's zpublic /' zsecret\nzsecret '/",
    "d2": '# zsecret\na: "#1 zpublic" # zsecret\n"""\nzsecret\n"""',
    "kroki-structurizr": "# zsecret\nbackground #ffffff zpublic // zsecret",
    "wavedrom": "{ signal: [{ name: 'a // zpublic' }] } // zsecret",
    "chart": "title: zpublic # zsecret",
    "bpmn": "<task>zpublic</task><!-- zsecret -->",
}


def format_fence(source, info):
    return f"```{info}\n{source}\n```\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("flowchart TD\nA{Is it?}%% zsecret", "flowchart TD\nA{Is it?}"),
        ("%%{wrap}%% %% zsecret\npie", "%%{wrap}%%\npie"),
        ('%%{init: {\n"a": {} %% zsecret\n}}%%\nA{b}%% zsecret', '%%{init: {\n"a": {}\n}}%%\nA{b}'),
    ],
)
def test_brace_before_a_comment_ends_only_an_open_directive(source, expected):
    assert remove_diagram_comments(source, "mermaid") == expected


@pytest.mark.parametrize(
    ("language", "public_text", "comment"),
    [
        ("mermaid", 'A->>B: a 5" disk', '%% zsecret "x"'),
        ("mermaid", 'A->>B: say "hi', '%% zsecret "x"'),
        ("mermaid", 'A->>B: say "hi', '%% zsecret 5" disk'),
        ("mermaid", 'A->>B: "hi', '%% zsecret", she said'),
        ("mermaid", 'A["unclosed]', '%% zsecret A["old"]'),
        ("dot", 'a [label="unclosed]', '// zsecret "x"'),
        ("d2", "a: the 'unclosed", "# zsecret isn't"),
        ("chart", 'title: say "hi', '# zsecret"'),
    ],
)
def test_unclosed_quotation_mark_does_not_hide_a_comment(language, public_text, comment):
    assert remove_diagram_comments(f"{public_text} {comment}", language) == public_text


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("mermaid", 'A["5 %% of it"] -->|"a %% b"| B("c %% d")'),
        ("mermaid", 'A -- "a %% b" --> B'),
        ("mermaid", 'pie\n  "a %% b" : 3'),
        ("mermaid", 'A@{ label: "a %% b" }'),
        ("mermaid", '%%{init: {"themeCSS": "a %% b"}}%%'),
        ("mermaid", '---\ntitle: "a # b"\n---\npie'),
        ("dot", 'a [label=<&#945;>, tooltip="say \\"a // b\\""]'),
        ("d2", "a: |md\n  # Title\n|"),
        ("svgbob", "+--# // % --+"),
    ],
)
def test_comment_marker_in_a_string_is_text(language, source):
    assert remove_diagram_comments(source, language) == source


@pytest.mark.parametrize(("language", "source"), SOURCES_BY_LANGUAGE.items())
def test_quoted_diagram_loses_only_its_comments(language, source):
    fence = format_fence(source, language)
    for public_text in (strip_comments(fence), "\n".join(get_public_lines(fence, "a.md"))):
        assert "zsecret" not in public_text and "zpublic" in public_text


@pytest.mark.parametrize("info", ["Mermaid", "{mermaid}", "{.mermaid width=5}", "mermaid,ignore", " kroki-mermaid"])
def test_diagram_is_recognized_by_any_form_of_info_string(info):
    assert "zsecret" not in strip_comments(format_fence("---\ntitle: Split # zsecret\n---\npie", info))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "````{note}\n```{graphviz}\na // zsecret\n```\n````\nzpublic"),
        ("a.md", ":::{mermaid}\n%% zsecret\nzpublic\n%% zsecret\n:::"),
        ("a.md", "~~~admonish\n```dot\nzpublic // zsecret"),
        ("a.qmd", "::: {.chart}\n# zpublic\n```{dot}\na // zsecret\n```\n:::"),
        ("a.md", "````markdown\n```dot\na // zpublic\n```\n````"),
        ("a.md", "```{code-block} dot\na // zpublic\n```"),
        ("a.gv", SOURCES_BY_LANGUAGE["dot"]),
        ("a.mmd", "graph LR\n  zpublic %% zsecret"),
    ],
)
def test_quoted_lines_omit_the_comments_of_directives_and_diagram_files(path, text):
    public_lines = get_public_lines(text, path)
    assert len(public_lines) == text.count("\n") + 1
    assert "zsecret" not in "".join(public_lines) and "zpublic" in "".join(public_lines)


def test_diagram_that_is_shown_as_code_publishes_no_comment(project):
    fences = "".join(format_fence(source, language) for language, source in SOURCES_BY_LANGUAGE.items())
    project.write_file("entries.toml", format_entry_toml("a", f"conditions = ['''\n{fences}''']"))
    project.write_file("notes/page.md", fences + format_fence("a -> b // zlisting", "text"))
    project.run_command("build")
    assert project.find_output_files_containing("zsecret") == []
    assert project.read_file("site/a.md").count("zpublic") == len(SOURCES_BY_LANGUAGE)
    assert "zlisting" in project.read_file("site/page.html")
