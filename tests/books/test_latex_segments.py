"""After an edit, the LaTeX reader reuses the segments that are unaffected, and returns what a clean read does."""

import random

import pytest

from encyclopedia.cache.persistent_cache import PersistentCache
from encyclopedia.model.settings import Repo
from encyclopedia.read.books.book_files import BookFiles
from encyclopedia.read.books.latex.book import interpret_document
from encyclopedia.read.books.latex.reader import LatexReader
from encyclopedia.read.books.reader import ReaderOptions
from encyclopedia.read.git.repository import Repository
from tests.books.latex_helpers import THEOREMS, create_book_files, format_document

OPTIONS = ReaderOptions(("term", "emph", "index"))
PREAMBLE = "\n".join(
    (
        THEOREMS,
        r"\newcommand{\term}[1]{\textbf{#1}}\newcommand{\R}{\mathbb{R}}\newcommand{\word}{word}\newcommand{\probe}{}",
        r"\newcounter{task}\newenvironment{task}{\refstepcounter{task}Task \thetask.}{}",
        r"\newcommand{\notes}{\section*{Notes}Read \emph{these}.}\newcommand{\marked}{\section{Marked}\term\bgroup}",
        r"\newcommand{\boxed}[1]{\sbox0{#1}}\newif\ifdraft\newacronym{cpu}{CPU}{central processing unit}",
    )
)
# `§` stands for a small random number, so that names sometimes coincide.
HEADINGS = [
    r"\chapter{Chapter §}", r"\section{Section §}", r"\section{On $\R$ and \term{field §}\index{field}}\label{s§}",
    r"\subsection{Part §}", r"\section*{Notes}", r"\notes", r"{\section{Grouped}}",
]  # fmt: skip
BALANCED_LINES = [
    "", "Plain text §.", "% A comment.", r"A \term{widget §} is \word, and $x \in \R$.", r"\label{l§} \ref{l§}",
    r"An \emph{idea §}\index{idea §}.", r"\thesection, \arabic{task}, \cite[p.~§]{key}\footnote{A note.}",
    "\\begin{definition}[Thing §]\\label{d§}\n\\lean{A.b§}\\unknown A \\emph{thing}.\n\\end{definition}",
    "\\begin{theorem}\\label{t§}\nIt holds for $\\word$.\n\\end{theorem}", r"\begin{task}\label{k§}Do it.\end{task}",
    "\\begin{proof}\\uses{d§}\n\\leanok\\end{proof}", r"\begin{proof}\proves{t§}\leanok\end{proof}",
    "\\begin{equation}\\label{e§}\nx = \\boxed{§}\n\\end{equation}", r"\refstepcounter{task}",
    "\\begin{enumerate}[resume]\n\\item\\label{i§} A \\term{step §}, \\thechapter \\unknown\n\\end{enumerate}",
    "\\begin{description}\n\\item[Key §] A \\term{value §}.\n\\end{description}",
    r"\begin{figure}\caption{Plot}\label{f§}\end{figure}", r"\renewcommand{\word}{word§}", r"{\gdef\R{R_§}}",
    r"\def\local{§}", r"\local", r"\let\term\textit", r"\setcounter{theorem}{§}", r"\stepcounter{chapter}",
    r"\numberwithin{equation}{section}", r"\appendix", r"\frontmatter", r"\mainmatter", r"\drafttrue",
    r"\ifdraft Draft.\else Final.\fi", r"\newtheorem{claim}{Claim §}", r"\begin{claim}\label{c§}So.\end{claim}",
    r"\input{shared}", r"\input{extra}", r"\input{missing}", r"\IfFileExists{extra}{Yes.}{No.}", r"\gls{cpu}",
    r"\newacronym{a§}{A§}{acronym §}", r"\gls{a§}", r"\printglossary", r"\externaldocument[l]{other}",
    r"\title{Title §}", r"\bibliography{refs§}", r"\begin{thebibliography}{9}\bibitem{b§} Book.\end{thebibliography}",
    r"\makeatletter", r"\makeatother", r"\def\a@b{§}\a@b", r"\crefname{section}{part §}{parts}",
]  # fmt: skip
UNBALANCED_LINES = [
    "{", "}", r"{\em", r"\term{", "$", r"\[", r"\]", "]", r"\marked", r"\iffalse", r"\fi", r"\endinput",
    r"\begin{mystery}[", r"\lstinline[", r"\documentclass{article}", r"\begin{document}", r"\end{document}",
    r"\def\loop{\loop}\loop", r"\section{",
    *(rf"\{command}{{{name}}}" for command in ("begin", "end") for name in (
        "theorem", "proof", "appendices", "center", "itemize", "verbatim", "figure", "subequations", "task",
    )),
]  # fmt: skip
EDIT_WEIGHTS = {
    "main.tex": 2,
    "one.tex": 5,
    "two.tex": 5,
    "shared.tex": 1,
    "extra.tex": 1,
    "macros.tex": 1,
    "style.sty": 1,
}


def read_cached_book(directory, cache):
    return LatexReader().read_book(BookFiles(Repository("book", directory, Repo()), cache), "main.tex", OPTIONS)


def draw_line(generator, unbalanced_weight):
    (lines,) = generator.choices((BALANCED_LINES, HEADINGS, UNBALANCED_LINES), (1, 0.35, unbalanced_weight))
    return generator.choice(lines).replace("§", str(generator.randrange(4)))


def edit_randomly(generator, text):
    """Return `text` with a line inserted, deleted or moved, or with one character deleted."""
    lines = text.split("\n")
    index, operation = generator.randrange(len(lines)), generator.random()
    if operation < 0.6:
        lines.insert(index + generator.randrange(2), draw_line(generator, 0.4))
    elif operation < 0.8:
        del lines[index]
    elif operation < 0.9:
        lines.insert(generator.randrange(len(lines)), lines.pop(index))
    else:
        offset = generator.randrange(len(lines[index]) + 1)
        lines[index] = lines[index][:offset] + lines[index][offset + 1 :]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(12))
def test_read_after_random_edits_equals_clean_read(tmp_path, seed):
    generator = random.Random(seed)

    def draw_text(line_count):
        return "\n".join(draw_line(generator, 0.02) for _ in range(line_count))

    body = f"\\chapter{{Start}}\n{draw_text(6)}\n\\include{{one}}\n{draw_text(3)}\n\\input{{two}}\n{draw_text(6)}"
    texts = {"main.tex": format_document(body, "\\input{macros}\n\\usepackage{style}"), "macros.tex": PREAMBLE}
    texts |= {"style.sty": draw_text(4), "one.tex": draw_text(25), "two.tex": draw_text(25)}
    texts["shared.tex"] = r"A shared \term{part}.\label{l1}"
    create_book_files(tmp_path, texts)
    cache = PersistentCache(tmp_path)
    for edit_index in range(15):
        assert read_cached_book(tmp_path, cache) == read_cached_book(tmp_path, PersistentCache(tmp_path)), edit_index
        (path,) = generator.choices(list(EDIT_WEIGHTS), list(EDIT_WEIGHTS.values()))
        texts[path] = edit_randomly(generator, texts.get(path, ""))
        create_book_files(tmp_path, {path: texts[path]})


def format_section(index):
    return f"\\section{{S{index}}}\\label{{s{index}}}\n\\begin{{theorem}}\\probe So.\\end{{theorem}}\n\nText {index}.\n"


def count_interpreted_sections(directory, cache):
    files = BookFiles(Repository("book", directory, Repo()), cache)
    interpreter = interpret_document(files, "main.tex", OPTIONS, reuses_segments=True)
    interpreter.segments.save_results()
    return interpreter.document.macro_use_counts["probe"]


@pytest.mark.parametrize("wrapper", ["%s", r"\begin{appendices}%s\end{appendices}"])
@pytest.mark.parametrize(
    ("replacement", "expected_count"),
    [
        ("Other words.", 1),
        ("More\n\nlines.", 1),
        (r"\begin{theorem}Also.\end{theorem}", 2),
        (r"\renewcommand{\word}{other}", 5),
    ],
)
def test_edit_interprets_sections_until_state_converges(tmp_path, wrapper, replacement, expected_count):
    chapter = "\\chapter{One}\n" + "".join(map(format_section, range(3)))
    texts = {
        "main.tex": format_document(wrapper % r"\include{one}\include{two}", PREAMBLE),
        "one.tex": chapter,
        "two.tex": "\\chapter{Two}\n" + "".join(map(format_section, range(3, 6))),
    }
    cache = create_book_files(tmp_path, texts).cache
    assert count_interpreted_sections(tmp_path, cache) == 6
    create_book_files(tmp_path, {"one.tex": chapter.replace("Text 1.", replacement)})
    assert count_interpreted_sections(tmp_path, cache) == expected_count


@pytest.mark.parametrize(
    ("opener", "closer"),
    [
        (r"\begin{mystery}[\end{mystery}", "]"),
        (r"\lstinline[a[", "]|b|"),
        (r"\term{", "}"),
        (r"\documentclass{standalone}", r"\begin{document}"),
    ],
)
def test_segment_that_searched_later_text_is_not_reused(tmp_path, opener, closer):
    text = f"\\section{{A}}\n{opener}\n\\section{{B}}\nOne.\n\\section{{C}}\nTwo.\n"
    cache = create_book_files(tmp_path, {"main.tex": format_document(r"\input{one}", PREAMBLE), "one.tex": text}).cache
    read_cached_book(tmp_path, cache)
    create_book_files(tmp_path, {"one.tex": text + closer})
    assert read_cached_book(tmp_path, cache) == read_cached_book(tmp_path, PersistentCache(tmp_path))


def test_segments_survive_build_that_does_not_read_them(tmp_path):
    body = "".join(map(format_section, range(3)))
    cache = create_book_files(tmp_path, {"main.tex": format_document(body, PREAMBLE)}).cache
    for _ in range(2):
        with cache.acquire_lock():
            read_cached_book(tmp_path, cache)
            cache.save_changes(prune=True)
    create_book_files(tmp_path, {"main.tex": format_document(body.replace("Text 1", "Other"), PREAMBLE)})
    with (cache := PersistentCache(tmp_path)).acquire_lock():
        assert count_interpreted_sections(tmp_path, cache) == 1


@pytest.mark.parametrize("worker_count", [1, 2])
def test_prefetched_documents_equal_those_read_one_at_a_time(tmp_path, set_limits, worker_count):
    set_limits(min_bytes_to_fork=0, min_bytes_to_spawn=0)
    texts = {f"{index}.tex": format_document(format_section(index), r"\input{macros}") for index in range(3)}
    cache, reader = PersistentCache(tmp_path, worker_count), LatexReader()
    for preamble in (PREAMBLE, PREAMBLE.replace("{Theorem}", "{Claim}")):
        clean_files = create_book_files(tmp_path, {**texts, "macros.tex": preamble})
        files = BookFiles(Repository("book", tmp_path, Repo()), cache)
        cache.computed_job_counts.clear()
        reader.prefetch_books(files, list(texts), OPTIONS)
        assert cache.computed_job_counts == {"Reading chapters": 3}
        for path in texts:
            assert reader.read_book(files, path, OPTIONS) == reader.read_book(clean_files, path, OPTIONS)
        assert files.requested_paths.keys() == clean_files.requested_paths.keys()
