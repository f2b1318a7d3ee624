"""The `requires` key: its diagnostics, the sections and graphs of pages, and what reviews cover."""

import random
import re
from itertools import combinations

import pytest
from harness import format_entry_toml

from encyclopedia.commands.workspace import Workspace
from encyclopedia.model.graph_algorithms import collect_reachable_nodes, sort_components
from encyclopedia.render.plots.layered_layout import compute_layout

BOOK = r"""\documentclass{book}
\newtheorem{definition}{Definition}[chapter]
\begin{document}
\chapter{Sets}
\begin{definition}\label{set}A set has members.\end{definition}
\begin{definition}\label{empty}By \ref{set}, one has none.\end{definition}
\begin{equation}\label{size}n = 0\end{equation}
\chapter{Groups}
\begin{definition}\label{group}A group has inverses.\end{definition}
\end{document}
"""
BOOK_ENTRIES = """[book]
source = "main.tex"
[[entry]]
id = "group"
title = "Group"
statements = "group"
requires = "set"
[[entry]]
id = "set"
title = "Set"
statements = ["set", "empty"]
equations = "1.1"
"""


def format_graph(**requirements):
    """Return an entry for each keyword, whose value has the space-separated ids that it requires."""
    return "".join(format_entry_toml(name, f"requires = {ids.split()}") for name, ids in requirements.items())


def format_chain(length):
    return format_graph(e0="", **{f"e{index}": f"e{index - 1}" for index in range(1, length)})


def list_prerequisites(project, entry_id):
    return re.findall(r"^1\. \[(.*?)\]", project.read_file(f"site/{entry_id}.md"), re.MULTILINE)


def list_graph_links(page):
    return re.findall(r'<a href="([^"]*)"[^>]*><title>', page.html)


@pytest.fixture
def book_project(project):
    project.write_file("main.tex", BOOK)
    project.write_file("entries.toml", BOOK_ENTRIES)
    return project


def test_page_lists_all_prerequisites_with_the_nearest_last(project):
    project.write_file("entries.toml", format_graph(ring="map group", map="", group="set", set="", other=""))
    project.run_command("review", "set", "--by", "X")
    page = project.build_and_read_page("ring")
    assert list_prerequisites(project, "ring") == ["set", "map", "group"]
    assert list_graph_links(page) == ["map.html", "set.html", "group.html", "ring.html"]
    assert "<title>group: not reviewed. Requires set.</title>" in page.html
    assert "<title>set: reviewed.</title>" in page.html
    assert project.read_page("set").sections["Required by"].startswith("group")
    assert "Prerequisites" not in project.read_page("set").sections
    assert not {"Prerequisites", "Required by"} & project.read_page("other").sections.keys()
    assert project.find_broken_links() == []
    status = project.get_page_status("group")
    assert (status["requires"], status["required_by"]) == (["set"], ["ring"])
    assert "dependent ring" in project.run_command("status", "group").stdout


def test_titles_stay_text_in_the_graph(project):
    title = "<b>&'AVeryLongIdentifierWithoutSpaces</b>"
    project.write_file("entries.toml", format_entry_toml("a", title=title) + format_graph(b="a"))
    page = project.build_and_read_page("b")
    assert "<b>&" not in page.html and f"{title}: not reviewed." in page.text


@pytest.mark.parametrize(
    ("requirements", "code", "line", "expected_text"),
    [
        ({"group": "", "b": "grup"}, "unknown-prerequisite", 11, 'did you mean "group"?'),
        ({"a": "a"}, "requires-cycle", 5, "a → a"),
        ({"a": "b", "b": "c", "c": "a", "d": "a"}, "requires-cycle", 5, "a → b → c → a"),
    ],
)
def test_bad_requirement_gives_one_located_error(project, requirements, code, line, expected_text):
    project.write_file("entries.toml", format_graph(**requirements))
    (diagnostic,) = project.collect_diagnostics()
    assert (diagnostic["severity"], diagnostic["code"], diagnostic["line"]) == ("error", code, line)
    assert expected_text in diagnostic["message"] + diagnostic["hint"]
    project.write_file("entries.toml", f'[checks]\n{code} = "off"\n' + format_graph(**requirements))
    project.run_command("build")
    assert project.find_broken_links() == []


def test_long_cycle_is_abbreviated(project):
    project.write_file("entries.toml", format_chain(1100).replace("requires = []", 'requires = "e1099"'))
    (diagnostic,) = project.collect_diagnostics()
    assert diagnostic["message"].endswith("e1091 → (1,089 more) → e1 → e0")


def test_long_list_is_folded_and_bounded(project, set_limits):
    set_limits(max_listed_prerequisites=14, max_graph_nodes=8)
    project.write_file("entries.toml", format_chain(30).replace("['e28']", "['e0', 'e28']"))
    page = project.build_and_read_page("e29")
    assert list_prerequisites(project, "e29") == ["e0", *(f"e{index}" for index in range(16, 29))]
    assert "The nearest 14 prerequisites" in page.text and "<summary>The first 6</summary>" in page.html
    assert len(list_graph_links(page)) == 10
    assert "14 prerequisites, in reading order." in project.read_page("e14").text
    assert "The nearest" not in project.read_page("e14").text
    part_links = list_graph_links(project.read_page("special/graph"))
    node_counts = [len(list_graph_links(project.read_page(f"special/{link[:-5]}"))) for link in part_links]
    assert node_counts == [8, 8, 8, 6] and project.find_broken_links() == []


def test_edit_plans_only_pages_that_show_it(project, set_limits):
    set_limits(max_listed_prerequisites=3)
    project.write_file("entries.toml", format_chain(12))
    project.run_command("build")
    for old, new, expected_ids in (
        ("Something.", "Another thing.", {"e0", "e1"}),
        ('title = "e4"', 'title = "e4 again"', {f"e{index}" for index in range(3, 9)}),
    ):
        project.replace_in_file("entries.toml", old, new)
        workspace = Workspace(project.root)
        assert workspace.build_site().ok
        assert set(workspace.cache.computed_page_counts["plan"]) == expected_ids


def test_page_names_distant_retired_entries_and_incomplete_proofs(project, set_limits):
    set_limits(max_listed_prerequisites=2)
    project.write_file("A.lean", "theorem t : 1 = 2 := sorry\n")
    roots = format_entry_toml("old", 'retired = "Wrong."') + format_entry_toml("gap", 'lean = "b:A.lean"')
    project.write_file("entries.toml", '[repos]\nb = "."\n' + roots + format_chain(6).replace("[]", "['old', 'gap']"))
    text = project.build_and_read_page("e5").text
    assert "Rests on a retired entry: old." in text and "Rests on an incomplete proof: gap." in text
    assert "**Rests on a retired entry:** [old](old.md)" in project.read_file("site/e5.md")
    assert "Rests on" not in project.read_page("gap").text


def test_review_covers_only_direct_prerequisites(project):
    project.write_file("entries.toml", format_chain(3))
    project.run_command("review", "e1", "e2", "--by", "X")
    project.replace_in_file("entries.toml", "Something.'''", "Something. %%private%%'''\nknown_as = 'Euler'")
    assert project.get_page_status("e1")["review"] == "current"
    project.replace_in_file("entries.toml", "Something.", "Nothing.")
    assert [project.get_page_status(name)["review"] for name in ("e1", "e2")] == ["suspect", "current"]
    assert (
        "definition of prerequisite e0, since its review:\n  -Something.\n  +Nothing."
        in project.run_command("status", "e1").stdout
    )


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ("has members", "has elements", "definition"),
        ("has none", "is empty", "statements"),
        ("n = 0", "n = 1", "equations"),
    ],
)
def test_book_edit_reaches_the_dependent(book_project, old, new, part):
    book_project.run_command("review", "group", "--by", "X")
    book_project.replace_in_file("main.tex", old, new)
    output = book_project.run_command("status", "group").stdout
    assert "review    suspect" in output and f"{part} of prerequisite set, since" in output and new in output


def test_review_is_refused_if_a_prerequisite_is_unavailable(book_project):
    book_project.replace_in_file("entries.toml", "[book]", '[repos]\nbook = "absent"\n[book]')
    book_project.replace_in_file("entries.toml", "[book]", '[checks]\nmissing-repo = "warning"\n[book]')
    entries = format_graph(ring="set", field="")
    book_project.write_file("volumes/own.toml", '[volume]\nrepo = "."\nchapters = []\n' + entries)
    book_project.run_command("review", "field", "--by", "X")
    result = book_project.run_command("review", "ring", "--by", "X", expected_exit_code=1)
    assert "ring" in result.stderr and "has records that are not available" in result.stderr


def test_renumbering_keeps_the_review_current(book_project):
    book_project.run_command("review", "group", "--by", "X")
    book_project.replace_in_file("main.tex", r"\chapter{Sets}", "\\chapter{Logic}\nText.\n\\chapter{Sets}")
    book_project.replace_in_file("entries.toml", "1.1", "2.1")
    assert book_project.collect_diagnostics() == [] and book_project.get_page_status("group")["review"] == "current"


def test_review_covers_the_name_of_a_printed_counter_and_not_its_value(book_project):
    book_project.replace_in_file("main.tex", "has members", r"has members in Chapter \thechapter, or $C_\thechapter$")
    book_project.run_command("review", "set", "group", "--by", "X")
    book_project.replace_in_file("main.tex", r"\chapter{Sets}", "\\chapter{Logic}\nText.\n\\chapter{Sets}")
    book_project.replace_in_file("entries.toml", "1.1", "2.1")
    assert "has members in Chapter 2, or" in book_project.build_and_read_page("set").text
    assert book_project.get_page_status("group")["review"] == "current"
    book_project.replace_in_file("main.tex", r"Chapter \thechapter", r"Chapter \arabic{section}")
    assert book_project.get_page_status("group")["review"] == "suspect"


def test_new_tag_keeps_the_review_current(project):
    project.write_file("chapters/ch1.md", "# Chapter 1: Sets\n\nA set has\n\n$$ n = 0 \\tag{1.1} $$\n")
    entries = format_entry_toml("set", 'equations = "1.1"') + format_graph(group="set")
    project.write_file("entries.toml", '[repos]\nb = "."\n[book]\nrepo = "b"\n' + entries)
    project.run_command("review", "group", "--by", "X")
    for path in ("chapters/ch1.md", "entries.toml"):
        project.replace_in_file(path, "1.1", "1.2")
    assert project.get_page_status("group")["review"] == "current"
    project.replace_in_file("chapters/ch1.md", "n = 0", "n = 1")
    assert project.get_page_status("group")["review"] == "suspect"


def test_graph_groups_undefined_entries_by_their_first_use(project, set_limits):
    set_limits(max_graph_nodes=3)
    for number, text in ((2, "On a group."), (10, "On a ring and a group.")):
        project.write_file(f"chapters/ch{number}.md", f"# Chapter {number}: Text\n\n{text}\n")
    entries = format_graph(field="ring", ring="group", group="", module="ring")
    project.write_file("entries.toml", '[repos]\nb = "."\n[book]\nrepo = "b"\n' + entries)
    page = project.build_and_read_page("special/graph")
    expected_links = [
        f"../special/graph/{name}.html" for name in ("chapter-2-text", "chapter-10-text", "other-entries")
    ]
    assert (
        list_graph_links(page)
        == expected_links
        == list(dict.fromkeys(link for link in page.list_links()[::-1] if "graph/" in link))[::-1]
    )


def test_later_definition_gives_a_note(book_project, set_limits):
    set_limits(max_graph_nodes=1)
    book_project.replace_in_file("entries.toml", 'requires = "set"\n', "")
    book_project.replace_in_file("entries.toml", "equations =", 'requires = "group"\nequations =')
    (note,) = book_project.collect_diagnostics()
    assert (note["severity"], note["code"], note["line"]) == ("note", "prerequisite-order", 11)
    assert "main.tex:9" in note["hint"]
    book_project.run_command("build", "--strict")
    assert book_project.read_page("special/graph/chapter-1-sets").text.count("Requires Group") == 1


@pytest.mark.parametrize("seed", range(30))
def test_graph_algorithms_agree_with_transitive_closure(seed):
    rng, nodes = random.Random(seed), range(25)
    adjacency = [[other for other in nodes if rng.random() < (0.15 if other < node else 0.01)] for node in nodes]
    components = sort_components(adjacency)
    order = [node for component in components for node in component]
    adjacency = [[order.index(other) for other in adjacency[node]] for node in order]
    ranges = [range(order.index(component[0]), order.index(component[-1]) + 1) for component in components]
    closures = [{node} for node in nodes]
    for _ in nodes:
        closures = [closures[node].union(*(closures[other] for other in adjacency[node])) for node in nodes]
    for component in ranges:
        assert list(component) == [node for node in nodes if closures[node] == closures[component.start]]
        assert max(closures[component.start]) < component.stop
    for included_nodes in (set(nodes), set(rng.sample(nodes, 10))):
        expected = [sorted(closure & included_nodes)[-4:] for closure in closures]
        assert collect_reachable_nodes(adjacency, ranges, included_nodes, 4) == expected


def test_long_chain_needs_no_recursion():
    components = sort_components([*([node + 1] for node in range(9_999)), []])
    assert components == [[node] for node in reversed(range(10_000))]


@pytest.mark.parametrize("seed", range(10))
def test_layout_has_no_overlap_and_edges_point_down(seed):
    rng = random.Random(seed)
    edges = tuple(pair for pair in combinations(range(20), 2) if rng.random() < 0.12)
    layout = compute_layout(20, edges, 3, 100)
    depths = {vertex: depth for depth, layer in enumerate(layout.layers) for vertex in layer}
    assert all(depths[upper] < depths[lower] for upper, lower in edges)
    assert all(depths[upper] + 1 == depths[lower] for upper, lower in layout.segments)
    for layer in layout.layers:
        centers = [layout.centers[vertex] for vertex in layer if vertex < 20]
        assert 1 <= len(centers) <= 3 and all(right - left >= 99 for left, right in combinations(centers, 2))
        assert centers[0] >= 50 and centers[-1] <= layout.width - 50


def test_layout_removes_avoidable_crossings():
    layout = compute_layout(6, ((0, 5), (1, 4), (2, 3)), 3, 100)
    assert all(layout.centers[upper] == layout.centers[lower] for upper, lower in layout.segments)
