"""Entries that select statements, equations and terms from a book with `source`."""

import json

import pytest

MAIN = r"""\documentclass{book}
\usepackage{amsmath,amsthm}
\newcommand{\E}{\mathbb{E}}
\newcommand{\term}[1]{\emph{#1}}
\newtheorem{theorem}{Theorem}[chapter]
\newtheorem{definition}[theorem]{Definition}
\title{Chance}
\begin{document}
\input{text/basics}
\input{text/spread}
\end{document}
"""
BASICS = r"""\chapter{Basics}
\section{Averages}\label{sec:averages}
\begin{definition}\label{def:mean}The \term{mean} is $\E[X]$.\end{definition}
A \term{sample} is a list of draws. % narwhal

\section{Outlook}
The variance comes later.
"""
SPREAD = r"""\chapter{Spread}
\section{Moments}
\begin{definition}[Variance]\label{def:var}
With the mean of Definition~\ref{def:mean} in Section~\ref{sec:averages}, it is
\begin{equation}\label{eq:var}V = \E[(X-\E[X])^2]\end{equation}
\end{definition}
\begin{theorem}[Shift]\label{thm:shift}Adding a constant preserves \eqref{eq:var}.\end{theorem}
\begin{equation}s = \sqrt{V}\end{equation}
"""
SETTINGS = '[book]\nsource = "main.tex"\nterm_commands = "term"\n'
ONLINE = 'online = "https://example.org/{path}.html"\n'


def write_entries(project, *lines, settings=SETTINGS):
    project.write_file(
        "entries.toml", f'{settings}[[entry]]\nid = "variance"\ntitle = "variance"\n' + "\n".join(lines) + "\n"
    )


@pytest.fixture
def book(project):
    for path, text in {"main.tex": MAIN, "text/basics.tex": BASICS, "text/spread.tex": SPREAD}.items():
        project.write_file(path, text)
    return project


def test_first_statement_is_the_definition_and_the_others_have_a_section(book):
    write_entries(book, 'statements = ["def:var", "thm:shift"]')
    book.run_command("build", "--strict")
    page = book.read_page("variance")
    assert "Definition 2.1 (Variance)" in page.text and page.text.count("With the mean of Definition 1.1") == 1
    assert "Theorem 2.2 (Shift)" in page.sections["Statements"] and "preserves (2.1)" in page.sections["Statements"]
    markdown = book.read_file("site/variance.md")
    assert "**Definition 2.1** (Variance)" in markdown and "**Theorem 2.2** (Shift)" in markdown
    assert "Chance" in page.text and not book.find_output_files_containing("\ufdd0")


def test_entry_with_a_definition_lists_every_statement(book):
    write_entries(book, 'definition = "Mine."', 'statements = "def:var"')
    assert "Definition 2.1" in book.build_and_read_page("variance").sections["Statements"]


def test_theorem_is_not_headed_as_a_definition(book):
    write_entries(book, 'statements = "thm:shift"')
    book.run_command("build")
    assert "- **Statement.** **Theorem 2.2**" in book.read_file("site/variance.md")


@pytest.mark.parametrize(("name", "expected"), [("eq:var", "2.1"), ("2.1", "2.1"), ("(2.2)", "2.2")])
def test_equation_is_selected_by_label_or_printed_number(book, name, expected):
    write_entries(book, f'equations = "{name}"')
    book.run_command("build", "--strict")
    assert f"Book equation {expected}" in book.read_page("variance").sections["Equation"]


def test_reference_links_to_the_entry_that_shows_its_target_or_else_to_the_book(book):
    write_entries(book, 'statements = "def:var"', settings=SETTINGS + ONLINE)
    assert "https://example.org/text/basics.html#:~:text=Averages" in book.build_and_read_page("variance").list_links()
    book.write_file("entries/mean.toml", '[[entry]]\nid = "mean"\ntitle = "mean"\nstatements = "def:mean"\n')
    assert "mean.html" in book.build_and_read_page("variance").list_links()
    assert "variance" in book.read_page("mean").sections["Related"] and book.find_broken_links() == []


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("text/basics.tex", "\\chapter{Basics}", "\\chapter{First}\n\\chapter{Basics}", "current"),
        ("text/spread.tex", "\\section{Moments}", "\\section{Moments}\\begin{equation}a\\end{equation}", "current"),
        ("text/spread.tex", "With the mean", "With % a remark\n  the\nmean", "current"),
        ("text/spread.tex", "With the mean", "With the median", "suspect"),
        ("text/spread.tex", "\\ref{def:mean}", "\\ref{thm:shift}", "suspect"),
        ("text/spread.tex", "[Variance]", "[Dispersion]", "suspect"),
        ("text/spread.tex", "^2]", "^3]", "suspect"),
        ("main.tex", "\\mathbb{E}", "\\mathbb{P}", "suspect"),
    ],
)
def test_review_covers_the_text_but_not_the_numbers(book, path, old, new, expected):
    write_entries(book, 'statements = "def:var"', 'equations = "eq:var"')
    book.commit_all()
    book.run_command("review", "variance", "--by", "Test")
    book.replace_in_file(path, old, new)
    assert book.get_page_status("variance")["review"] == expected


@pytest.mark.parametrize(
    ("line", "code", "hint"),
    [
        ('statements = "def:vra"', "unknown-label", "def:var"),
        ('statements = "eq:var"', "unknown-label", "equations"),
        ('equations = "eq:vra"', "unknown-equation", "eq:var"),
        ('glossary = "sampel"', "unknown-headword", "sample"),
    ],
)
def test_unknown_selector_is_one_located_error(book, line, code, hint):
    write_entries(book, line)
    (problem,) = book.collect_diagnostics()
    assert (problem["code"], problem["file"], problem["line"]) == (code, "entries.toml", 7) and hint in problem["hint"]


def test_repeated_label_is_selected_with_its_file(book):
    book.replace_in_file("text/basics.tex", "def:mean", "def:var")
    book.replace_in_file("text/spread.tex", "\\ref{def:mean}", "1")
    write_entries(book, 'statements = "def:var"')
    assert "ambiguous-label" in book.collect_diagnostic_codes()
    write_entries(book, 'statements = "text/spread.tex#def:var"')
    assert "Definition 2.1" in book.build_and_read_page("variance").text


@pytest.mark.parametrize(
    ("source", "code"), [("mian.tex", "missing-file"), ("../main.tex", "outside-path"), ("README.md", "bad-value")]
)
def test_bad_source_is_the_only_error(book, source, code):
    write_entries(book, 'statements = "def:var"', 'equations = "eq:var"', settings=f'[book]\nsource = "{source}"\n')
    assert [(problem["code"], problem["line"]) for problem in book.collect_diagnostics()] == [(code, 2)]


def test_problem_in_the_book_is_reported_only_where_it_is_selected(book):
    book.replace_in_file("text/spread.tex", "Adding a", "\\ref{nowhere} $\\nosuch$ a")
    write_entries(book, 'statements = "def:var"')
    assert book.collect_diagnostic_codes() == []
    write_entries(book, 'statements = "thm:shift"')
    problems = {(problem["code"], problem["file"], problem["line"]) for problem in book.collect_diagnostics()}
    assert problems >= {("dead-link", "text/spread.tex", 7), ("invalid-tex", "text/spread.tex", 7)}


def test_used_in_marks_the_defining_section(book):
    write_entries(book, 'definition = "Mine."')
    text = book.build_and_read_page("variance").sections["Used in"]
    assert "1.2 Outlook" in text and "2.1 Moments (defined here)" in text and text.count("defined here") == 1


def test_missing_include_makes_used_in_incomplete(book):
    book.replace_in_file("main.tex", "\\end{document}", "\\input{absent}\n\\end{document}")
    write_entries(book, 'statements = "def:var"')
    assert [(problem["code"], problem["file"]) for problem in book.collect_diagnostics()] == [
        ("unread-chapter", "main.tex")
    ]
    assert "not searched" in book.build_and_read_page("variance").sections["Used in"]


@pytest.mark.parametrize("remedy", ["generate it", "InputIfFileExists"])
def test_each_remedy_for_a_generated_include_completes_used_in(book, remedy):
    book.replace_in_file("main.tex", "\\end{document}", "\\input{version}\n\\end{document}")
    write_entries(book, 'statements = "def:var"')
    (problem,) = book.collect_diagnostics()
    assert remedy in problem["hint"]
    if remedy == "generate it":
        book.write_file("version.tex", r"\newcommand{\version}{1}")
    else:
        book.replace_in_file("main.tex", r"\input{version}", r"\InputIfFileExists{version}{}{}")
    assert book.collect_diagnostics() == []
    assert "not searched" not in book.build_and_read_page("variance").sections["Used in"]


def test_label_is_not_called_absent_from_text_that_was_not_read(book):
    (book.root / "text/spread.tex").unlink()
    write_entries(book, 'statements = "def:var"')
    (message,) = [problem["message"] for problem in book.collect_diagnostics() if problem["code"] == "unknown-label"]
    assert "in the text that was read" in message


def test_definition_with_a_display_is_not_said_to_have_no_equation(book):
    write_entries(book, 'statements = "def:var"')
    assert "the book's text above has some" in book.build_and_read_page("variance").sections["Equation"]
    assert "the book's text above has some" in book.read_file("site/variance.md")
    write_entries(book, 'statements = "def:mean"')
    assert book.build_and_read_page("variance").sections["Equation"] == "none"


def test_uncommitted_edit_of_a_macro_is_shown(book):
    write_entries(book, 'statements = "def:var"')
    book.commit_all()
    assert "uncommitted" not in book.build_and_read_page("variance").text
    book.replace_in_file("main.tex", "\\mathbb{E}", "\\mathbb{P}")
    assert "uncommitted" in book.build_and_read_page("variance").text and "\\mathbb{P}" in book.read_file(
        "site/variance.md"
    )


@pytest.mark.parametrize("ignore_rules", ["", "generated.tex"], ids=["new", "ignored"])
def test_macro_from_a_file_that_git_lacks_is_uncommitted(book, ignore_rules):
    book.replace_in_file("main.tex", "\\begin{document}", "\\InputIfFileExists{generated}{}{}\\begin{document}")
    book.write_file(".gitignore", ignore_rules)
    write_entries(book, 'statements = "def:var"')
    book.commit_all()
    assert "uncommitted" not in book.build_and_read_page("variance").text
    book.write_file("generated.tex", r"\renewcommand{\E}{\mathbb{P}}")
    assert "uncommitted" in book.build_and_read_page("variance").text
    assert "\\mathbb{P}" in book.read_file("site/variance.md")


def test_book_macros_work_in_entries_and_articles_unless_the_project_overrides_them(book):
    write_entries(book, "definition = '$\\E[Y]$'", 'statements = "def:mean"')
    book.write_file("notes/a.md", "So $\\E[Z]$.\n")
    book.run_command("build", "--strict")
    assert "\\mathbb{E}[Y]" in book.read_file("site/variance.md") and "\\mathbb{E}[Z]" in book.read_file("site/a.md")
    book.replace_in_file("entries.toml", "[book]", "[macros]\nE = '\\mathrm{M}'\n[book]")
    book.run_command("build", "--strict")
    assert "\\mathbb{E}" not in book.read_file("site/variance.md")


def test_new_glossary_selects_each_term_and_copies_nothing(book):
    book.write_file("entries.toml", SETTINGS)
    assert "3 of the book's 3 defined terms have no entry" in book.run_command("status").stdout
    assert "Added 3 entries" in book.run_command("new", "--glossary").stdout
    entries = book.read_file("entries.toml")
    assert 'statements = "def:mean"' in entries and 'glossary = "sample"' in entries and "draws" not in entries
    book.run_command("build", "--strict")
    assert "a list of draws" in book.read_page("sample").text and not book.find_output_files_containing("narwhal")
    assert "1.1 Averages (marked here)" in book.read_page("sample").sections["Used in"]
    assert "- **In the book.**" in book.read_file("site/sample.md")
    assert "no entry" not in book.run_command("status").stdout
    assert "Added 0 entries" in book.run_command("new", "--glossary").stdout


def test_new_glossary_adds_one_entry_for_a_term_and_its_marked_plural(book):
    book.replace_in_file("text/basics.tex", "comes later.", "needs \\term{samples} and \\term{means}.")
    book.write_file("entries.toml", SETTINGS)
    assert "Added 3 entries" in book.run_command("new", "--glossary").stdout
    assert "no entry" not in book.run_command("status").stdout


def test_symbol_in_a_term_is_named_in_its_id(book):
    book.replace_in_file("text/basics.tex", "\\section{Averages}", "An \\term{$\\infty$-sample}.\\section{Averages}")
    book.write_file("entries.toml", SETTINGS)
    book.run_command("new", "--glossary")
    assert 'id = "infinity-sample"' in book.read_file("entries.toml") and 'id = "sample"' in book.read_file(
        "entries.toml"
    )


def test_new_glossary_appends_to_the_file_of_a_volume(book):
    book.write_file("entries.toml", "")
    book.write_file("volumes/one.toml", SETTINGS.replace("[book]", "[volume]"))
    assert "Added 3 entries to volumes/one.toml" in book.run_command("new", "--glossary").stdout
    book.run_command("build", "--strict")


def test_book_command_lists_what_was_read(book):
    book.write_file("entries.toml", SETTINGS + ONLINE)
    listing = json.loads(book.run_command("book", "--format", "json").stdout)
    assert [(row["number"], row["title"], row["file"], row["url"]) for row in listing["chapters"]] == [
        ("1", "Basics", "text/basics.tex", "https://example.org/text/basics.html"),
        ("2", "Spread", "text/spread.tex", "https://example.org/text/spread.html"),
    ]
    labels = {row["label"]: (row["kind"], row["number"], row["file"], row["line"]) for row in listing["labels"]}
    assert labels["eq:var"] == ("equation", "2.1", "text/spread.tex", 5)
    assert labels["def:mean"] == ("definition", "1.1", "text/basics.tex", 3)
    assert [row["term"] for row in listing["terms"]] == ["mean", "sample", "Variance"]
    assert "thm:shift" in book.run_command("book").stdout


def test_book_command_without_a_book_says_so(project):
    project.write_file("entries.toml", "")
    assert "no book is configured" in project.run_command("book", expected_exit_code=1).stderr


@pytest.mark.parametrize(
    ("settings", "expected_codes", "expected_links"),
    [
        ('online = "https://example.org/{slug}/{path}"\nslug = "b"', [], ["https://example.org/b/chapters/ch1"]),
        ('online = "https://example.org/{slug}/{stem}"', ["bad-placeholder"], []),
        ('online = "https://example.org/{paht}"', ["bad-placeholder"], []),
    ],
)
def test_placeholder_without_a_value_gives_no_link(project, settings, expected_codes, expected_links):
    project.write_file("chapters/ch1.md", "# One\n\nThe variance.\n")
    write_entries(project, 'definition = "Mine."', settings=f"[book]\n{settings}\n")
    assert project.collect_diagnostic_codes() == expected_codes
    assert [
        link for link in project.build_and_read_page("variance").list_links() if "example.org" in link
    ] == expected_links


def test_standalone_latex_documents_are_chapters(project):
    for name in ("sets", "rings"):
        project.write_file(
            f"{name}.tex",
            rf"""\documentclass{{article}}\newtheorem{{definition}}{{Definition}}[section]\title{{On {name}}}
\begin{{document}}\section{{Start}}\section{{Core}}
\begin{{definition}}\label{{def}}The variance of {name}.\end{{definition}}\end{{document}}""",
        )
    write_entries(project, 'statements = "rings.tex#def"', settings='[book]\nchapters = ["sets.tex", "rings.tex"]\n')
    project.run_command("build", "--strict")
    page = project.read_page("variance")
    assert "Definition 2.1" in page.text and "variance of rings" in page.text
    assert page.sections["Used in"] == "On sets 2 Core On rings 2 Core (defined here)"


def test_remedy_for_a_renamed_label_is_to_correct_the_selector(book):
    write_entries(book, 'statements = "def:var"')
    book.commit_all()
    book.run_command("review", "variance", "--by", "Test")
    book.replace_in_file("text/spread.tex", "def:var", "def:variance")
    hints_by_code = {problem["code"]: problem["hint"] for problem in book.collect_diagnostics()}
    assert "correct the selector" in hints_by_code["review-suspect"]


def test_invalid_formula_in_selected_text_is_quoted(book):
    book.replace_in_file("text/spread.tex", "Adding a", "Adding $y^1^2$ a")
    write_entries(book, 'statements = "thm:shift"')
    (problem,) = book.collect_diagnostics()
    assert problem["code"] == "invalid-tex" and "y^1^2" in problem["hint"]


def test_character_codes_and_pixel_lengths_render_in_a_formula(book):
    book.replace_in_file("text/spread.tex", "Adding a", r"Adding $p \mathbin{\char`\^} \hspace{8px} \symbol{64}$ a")
    write_entries(book, 'statements = "thm:shift"')
    assert book.collect_diagnostics() == []
    html = book.build_and_read_page("variance").html
    assert "<mtext>^</mtext>" in html and "<mtext>@</mtext>" in html and 'width="0.6em"' in html


@pytest.mark.parametrize(
    ("formula", "expected_line"),
    [(r"$\E + \unknown$", 9), (r"\[ y^1^2 \]", 9), ("$a +\n\\unknown$", 10), (r"$\broken$", 7)],
)
def test_invalid_formula_is_located_in_the_statement(book, formula, expected_line):
    book.replace_in_file("main.tex", "\\title", "\\def\\broken{\\unknown}\\title")
    book.replace_in_file("text/spread.tex", "Adding a", f"Adding\n$y^1$ % \\unknown\n{formula} a")
    write_entries(book, 'statements = "thm:shift"')
    (problem,) = book.collect_diagnostics()
    assert (problem["code"], problem["file"], problem["line"]) == ("invalid-tex", "text/spread.tex", expected_line)


def test_location_of_an_invalid_formula_follows_an_edit_that_preserves_the_text(book):
    book.replace_in_file("text/spread.tex", "Adding a", "Adding\n% A comment.\n$\\unknown$\na")
    write_entries(book, 'statements = "thm:shift"')
    assert [problem["line"] for problem in book.collect_diagnostics()] == [9]
    book.replace_in_file("text/spread.tex", "% A comment.\n$\\unknown$", "$\\unknown$\n% A comment.")
    assert [problem["line"] for problem in book.collect_diagnostics()] == [8]
