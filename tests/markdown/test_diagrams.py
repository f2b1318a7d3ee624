"""Diagram fences: Mermaid as inline SVG, and the diagnostics for a diagram that is shown as code."""

import re
import subprocess
import sys
from collections import Counter
from html import unescape
from importlib.util import find_spec
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from harness import format_entry_toml, require_dependency

FLOWCHART = "graph LR\n  Train --> Test"


@pytest.fixture(autouse=True)
def _require_renderer():
    require_dependency(find_spec("merman"), "merman is not installed")


def format_fence(source, language="mermaid"):
    return f"```{language}\n{source}\n```\n"


def quote_lines(text):
    return "".join(f"> {line}\n" for line in text.splitlines())


def parse_svg(html):
    return ElementTree.fromstring(re.search(r"<svg.*</svg>", html, re.S)[0])


@pytest.mark.parametrize(
    "source",
    [
        FLOWCHART,
        "sequenceDiagram\n  Train->>Test: score",
        "classDiagram\n  Train <|-- Test\n  <<interface>> Train",
        "stateDiagram-v2\n  state c <<choice>>\n  Train --> c\n  c --> Test",
        "erDiagram\n  Train ||--o{ Test : has",
        'pie\n  "Train": 80\n  "Test": 20',
        "gantt\n  dateFormat YYYY-MM-DD\n  Train :a, 2020-01-01, 3d\n  Test :after a, 1d",
        "mindmap\n  Train\n    Test",
    ],
)
def test_mermaid_is_svg_in_html_and_a_fence_in_markdown(render, source):
    result = render(format_fence(source))
    assert result.problems == []
    assert {"Train", "Test"} <= {"".join(text.itertext()).strip() for text in parse_svg(result.html).iter("text")}
    assert "<pre" not in result.html and "<style" not in result.html
    assert result.markdown == format_fence(source).strip()
    assert "Train" in result.plain and source.split()[0] not in result.plain


def test_accessible_name_is_the_title_or_else_the_labels(render):
    svg = parse_svg(render(format_fence("graph LR\n  A[Train<br>a model] --> Test")).html)
    assert (svg.get("role"), svg.get("aria-label")) == ("img", "Train a model; Test")
    svg = parse_svg(render(format_fence(f'{FLOWCHART}\n  accTitle: A "split"\n  accDescr: Train, then test.')).html)
    assert (svg.get("aria-label"), svg.findtext("desc")) == ('A "split"', "Train, then test.")


def test_author_styles_become_attributes(render):
    source = f"{FLOWCHART}\n  classDef warm fill:#ffdddd\n  class Train warm\n  style Test fill:#112233,color:#eeeeee"
    svg = parse_svg(render(format_fence(source)).html)
    assert [rect.get("fill") for rect in svg.iter("rect") if rect.get("stroke-width")] == ["#ffdddd", "#112233"]
    assert [text.text for text in svg.iter("text") if text.get("fill") == "#eeeeee"] == ["Test"]


def test_dark_theme_gets_a_dark_background(render):
    assert 'class="diagram dark"' in render(format_fence(f"%%{{init: {{'theme': 'dark'}}}}%%\n{FLOWCHART}")).html
    assert 'class="diagram"' in render(format_fence(FLOWCHART)).html


@pytest.mark.parametrize(
    ("label", "expected_text"),
    [
        ("a<b & c>d", "a<b & c>d"),
        ("List<int> Vec<U>", "List<int> Vec<U>"),
        ("<script>f</script>", "<script>f</script>"),
        ("<b>bold</b> text", "bold text"),
        ("<b>unclosed</i></br>text", "unclosed text"),
        ("a #lt;b &lt;c", "a <b <c"),
        ("x<sup>2</sup> y<sub>i+1</sub>", "x^2 y_(i+1)"),
        (r"$$\alpha_1 < \RR$$", "α_1 < R"),
        ("50%% off", "50%% off"),
    ],
)
@pytest.mark.parametrize("header", ["graph LR", "mindmap"])
def test_label_stays_text(render, header, label, expected_text):
    result = render(format_fence(f'{header}\n  A["{label}"]'), macros=(("RR", "R"),))
    assert (parse_svg(result.html).get("aria-label"), result.problems) == (expected_text, [])


@pytest.mark.parametrize(
    "source",
    [
        f'{FLOWCHART}\n  click Train "https://zhost.invalid/"\n  click Test "javascript:zhost()"',
        f"---\nconfig:\n  themeCSS: 'body, rect {{ fill: url(//zhost.invalid/a); position: fixed }}'\n---\n{FLOWCHART}",
        "sequenceDiagram\n  participant Train\n  link Train: Home @ https://zhost.invalid/",
        'graph LR\n  A@{ img: "https://zhost.invalid/a.png", label: "Train" }',
    ],
)
def test_svg_has_no_url_or_page_style(render, source):
    html = render(format_fence(source)).html
    assert "Train" in parse_svg(html).get("aria-label")
    assert "zhost" not in html and "fixed" not in html


def test_inline_svg_keeps_only_listed_markup():
    from encyclopedia.markdown.diagrams.inline_svg import convert_to_inline_svg

    diagram = convert_to_inline_svg(
        r"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9" onload="f()">
        <style>@import "a.css"; .a { stroke: red !important; fill: u\72l(a.svg) } circle { opacity: 0.5 }</style>
        <script>f()</script><foreignObject><p>x</p></foreignObject><image href="a.png"/>
        <a href="a.html"><circle class="a" r="1" onclick="f()" style="stroke: blue; opacity: 0.2"/></a></svg>"""
    )
    assert diagram.svg.endswith('px"><g><circle r="1" opacity="0.2" stroke="red"/></g></svg>')
    assert diagram.has_removed_image and "onload" not in diagram.svg


@pytest.mark.parametrize(
    ("text", "expected_position"),
    [
        (format_fence('graph LR\n  %% zsecret\n  A["éé"] --> B[[open'), (4, 16)),
        (quote_lines(format_fence("graph LR\n  %% zsecret\n  A --> B[[open")), (4, 12)),
        ("%%\nnote\n%%\n" + format_fence('graph LR\n  A["$$x^2$$"] --> B\n  B --> C[[open'), (7, 10)),
        (format_fence("open sesame"), (2, 1)),
        (format_fence('---\ntitle: Split\n---\ngraph LR\n  A["open<<i"] --> B'), (2, 1)),
    ],
)
def test_syntax_error_is_located_and_source_is_shown(render, text, expected_position):
    result = render(text)
    assert result.problems == [("invalid-diagram", *expected_position)]
    assert "<pre" in result.html and "open" in result.html and "zsecret" not in result.all_output


@pytest.mark.parametrize("language", ["plantuml", "dot", "{dot}", "tikz", "D2"])
def test_other_diagram_language_is_code_with_a_note(render, language):
    result = render(format_fence("a -> b", language))
    assert result.problems == [("unrendered-diagram", 2, 1)] and "<pre" in result.html


def test_missing_renderer_gives_code_with_a_note(render, monkeypatch):
    monkeypatch.setitem(sys.modules, "merman", None)
    result = render(format_fence(FLOWCHART))
    assert result.problems == [("unrendered-diagram", 2, 1)] and "Train --&gt; Test" in result.html
    assert "merman is not installed" in result.compiled.problems[0].message


@pytest.mark.parametrize(
    ("source", "expected_message"),
    [
        (FLOWCHART + "\n  A --> B" * 6000, "50,000 characters"),
        ("graph TD\n" + "".join(f"subgraph s{n}\n" for n in range(300)) + "end\n" * 300, "max_model_nesting_depth"),
        ("gantt\n  dateFormat YYYY-MM-DD\n  excludes weekends\n  a :2000-01-01, 9999999d", "timeout of 1 seconds"),
    ],
    ids=["length", "nesting", "timeout"],
)
def test_diagram_past_a_limit_is_code_and_the_next_one_renders(render, set_limits, source, expected_message):
    set_limits(diagram_timeout_seconds=1)
    (problem,) = render(format_fence(source)).compiled.problems
    assert problem.code == "text-limit" and expected_message in problem.message
    set_limits(diagram_timeout_seconds=30 + len(source))
    assert "<svg" in render(format_fence(FLOWCHART)).html


def test_comment_line_is_allowed_in_csv_syntax(render):
    assert render(format_fence("sankey\n\n%% source,target,value\nTrain,Test,1")).problems == []


def test_comments_reach_no_output(project):
    source = f"---\n# zsecret\ntitle: Split # zsecret\n---\n%% zsecret\n{FLOWCHART} %% zsecret\n  %%{{zsecret}}\n  B"
    fence = format_fence(source)
    project.write_file("entries.toml", format_entry_toml("a", f"conditions = ['''\n{fence}''']"))
    project.write_file("notes/page.md", f"{fence}\n{quote_lines(fence)}")
    project.run_command("build")
    assert project.collect_diagnostic_codes() == []
    assert project.find_output_files_containing("zsecret") == []
    assert format_fence(f"---\ntitle: Split\n---\n{FLOWCHART}\n  B") in project.read_file("site/page.md")


def test_right_to_left_label_after_a_nested_svg_gets_no_html_element(project):
    source = "architecture-beta\nservice db(database)[db]\nservice host(server)[سلام دنیا]"
    project.write_file("entries.toml", format_entry_toml("a"))
    project.write_file("notes/page.md", f"{format_fence(source)}\nخدا حافظ\n")
    project.run_command("build")
    html = project.read_file("site/page.html")
    diagram = html[html.index("<svg") : html.rindex("</svg>")]
    assert "</svg>" in diagram and "سلام" in diagram and "<bdi" not in diagram
    assert '<p dir="rtl">خدا حافظ</p>' in html


def test_ids_are_unique_and_references_resolve_on_every_page(project):
    fence = format_fence(FLOWCHART)
    project.write_file("entries.toml", format_entry_toml("a", f"conditions = ['''\n{fence}''', '''\n{fence}''']"))
    project.write_file("notes/é (1).md", f"{fence}\n> [!note]- Folded\n{quote_lines(fence)}")
    project.write_file("notes/host.md", f"{fence}\n![[é (1)]]\n\n![[é (1)]]\n")
    project.run_command("build")
    for address, minimum_count in {"a": 2, "é (1)": 2, "host": 5, "special/all": 9}.items():
        html = project.read_file(f"site/{address}.html")
        assert max(Counter(re.findall(r' id="([^"]+)"', html)).values()) == 1
        diagrams = re.findall(r'<div class="diagram".*?</svg>', html, re.S)
        assert len(diagrams) >= minimum_count
        for diagram in diagrams:
            (reference,) = re.findall(r"url\(#([^)]+)\)", diagram)
            assert f'<marker id="{unquote(reference)}"' in unescape(diagram)


def test_workers_render_the_same_bytes(project, worker_start_method):
    project.write_file("entries.toml", "")
    for index in range(4):
        project.write_file(
            f"notes/n{index}.md", format_fence(f"{FLOWCHART}\n  Test --> {worker_start_method}") + "a" * index
        )
    project.run_command("build")
    pattern = re.compile(r'<div class="diagram".*?</svg>', re.S)
    assert len({pattern.search(project.read_file(f"site/n{index}.html"))[0] for index in range(4)}) == 1


def test_text_without_diagram_imports_no_renderer():
    code = (
        "import sys; from encyclopedia.markdown.compiler import compile_markup;"
        "compile_markup('```text\\na\\n```', (), 'article'); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "encyclopedia.markdown.leaf_blocks" in modules
    assert not {"merman", "tinycss2", "encyclopedia.markdown.diagrams"} & set(modules)
