"""`review --interactive`, run as a process on a pseudo-terminal."""

import io
import os
import select
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest
from harness import format_entry_toml

from encyclopedia.commands.interactive_review import ReviewSession

termios = pytest.importorskip("termios")

PROMPT = "]: "
TIMEOUT_SECONDS = 120
# The child makes the terminal its controlling terminal, so that Ctrl-C becomes SIGINT.
CHILD_SCRIPT = """import fcntl, signal, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
signal.signal(signal.SIGINT, signal.default_int_handler)
from encyclopedia.cli import main
sys.exit(main())"""


class TerminalSession:
    def __init__(self, root, arguments):
        self.descriptor, child_descriptor = os.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-c", CHILD_SCRIPT, "review", "-i", "--by", "B", "--project", root, *arguments],
            stdin=child_descriptor,
            stdout=child_descriptor,
            stderr=child_descriptor,
            env=os.environ | {"NO_COLOR": "1"},
            start_new_session=True,
        )
        os.close(child_descriptor)

    def send_keys(self, keys=""):
        """Send `keys`, and return the output up to the next prompt or the end of the process."""
        os.write(self.descriptor, keys.encode())
        output = b""
        # On Linux, reading raises OSError once the child has closed the terminal.
        with suppress(OSError):
            while not output.endswith(PROMPT.encode()):
                assert select.select([self.descriptor], [], [], TIMEOUT_SECONDS)[0], output
                if not (data := os.read(self.descriptor, 65536)):
                    break
                output += data
        return output.decode().replace("\r\n", "\n")

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.descriptor)


@pytest.fixture
def start_session(lab_project):
    def create_session(*arguments):
        session = TerminalSession(lab_project.root, arguments)
        stack.callback(session.close)
        return session

    with ExitStack() as stack:
        yield create_session


@pytest.fixture
def drifted_project(lab_project):
    """Return a project whose reviewed entries a and b cite one changed line, and c another."""
    entries = (
        format_entry_toml(name, f'evidence = "lab/log.md:{line}"') for name, line in zip("abc", "223", strict=True)
    )
    lab_project.write_file("entries.toml", '[repos]\nlab = "lab"\n' + "".join(entries))
    lab_project.run_command("review", "a", "b", "c", "--by", "A")
    lab_project.changed_log = "new\n" + lab_project.initial_log.replace("0.43", "0.44").replace("0.90", "0.91")
    lab_project.changed_log = lab_project.changed_log.replace("new\ntitle", "new\nnewer\ntitle")
    lab_project.write_log(lab_project.changed_log)
    return lab_project


def get_states(project):
    return [project.get_page_status(page_id)["state"] for page_id in "abc"]


def test_one_prompt_accepts_every_page_with_the_same_diff(drifted_project, start_session):
    session = start_session()
    output = session.send_keys()
    assert (
        "Step 1: 2 pages, with 1 more" in output
        and "-alpha okapi 0.43\n  +alpha okapi 0.44" in output
        and "beta" not in output
    )
    assert 'cited at entries.toml:7: evidence = "lab/log.md:2"' in output
    assert "Choice" in session.send_keys("\n")
    assert "+beta 0.91" in session.send_keys("y\n")
    assert "Recorded 2 reviews, updated 2 citations, skipped 1 page" in session.send_keys("n\n")
    assert session.process.wait() == 0
    assert get_states(drifted_project) == ["ok", "ok", "drifted"]
    assert drifted_project.get_page_status("a")["reviewed_by"] == "B"
    assert drifted_project.read_file("entries.toml").count("log.md:4") == 2


@pytest.mark.parametrize(("keys", "expected_exit_code"), [("q\n", 0), ("\x04", 0), ("\x03", 130)])
def test_leaving_keeps_the_earlier_answers(drifted_project, start_session, keys, expected_exit_code):
    session = start_session()
    session.send_keys()
    session.send_keys("y\n")
    output = session.send_keys(keys)
    assert "left 1 page for the next run" in output and "Traceback" not in output
    assert session.process.wait() == expected_exit_code
    assert get_states(drifted_project) == ["ok", "ok", "drifted"]


@pytest.mark.parametrize(
    ("file", "old", "new"), [("lab/log.md", "0.91", "0.92"), ("entries.toml", 'title = "c"', 'title = "Other"')]
)
def test_edit_during_the_prompt_is_shown_before_anything_is_recorded(drifted_project, start_session, file, old, new):
    session = start_session("c")
    session.send_keys()
    drifted_project.replace_in_file(file, old, new)
    state_files = [drifted_project.read_file(name) for name in ("reviews.toml", "encyclopedia.lock")]
    output = session.send_keys("y\n")
    assert "changed after it was shown" in output and new.split()[-1].strip('"') in output
    assert [drifted_project.read_file(name) for name in ("reviews.toml", "encyclopedia.lock")] == state_files
    session.send_keys("y\n")
    assert drifted_project.get_page_status("c")["state"] == "ok"


def test_accepting_only_citations_leaves_the_review_lapsed(drifted_project, start_session):
    session = start_session("c")
    session.send_keys()
    session.send_keys("c\n")
    assert drifted_project.get_page_status("c")["state"] == "suspect"


def test_first_review_is_recorded_only_after_the_full_page_is_shown(drifted_project, start_session):
    (drifted_project.root / "reviews.toml").unlink()
    session = start_session()
    assert "Something." not in session.send_keys()
    assert "Something." in session.send_keys("y\n")
    assert get_states(drifted_project) == ["unreviewed", "unreviewed", "drifted"]
    session.send_keys("y\n")
    output = session.send_keys("n\n")
    assert "Something." in output and "+beta 0.91" in output
    session.send_keys("y\n")
    assert get_states(drifted_project) == ["ok", "unreviewed", "ok"]


def test_deleted_text_can_be_cited_at_its_commit(lab_project, start_session):
    lab_project.cite_and_build("log.md:5", "log.md:6")
    lab_project.run_command("review", "m", "--by", "A")
    lab_project.write_log(lab_project.initial_log.replace("gamma\n", ""))
    session = start_session()
    assert "-gamma" in session.send_keys()
    assert "moved without changing" in session.send_keys("k\n")
    assert "No citation has drifted" in session.send_keys("y\n")
    assert f"'lab/log.md:5@{lab_project.first_commit[:12]}', 'lab/log.md:5'" in lab_project.read_file("entries.toml")
    assert lab_project.get_page_status("m")["state"] == "ok"


def test_page_with_errors_gets_its_citations_accepted_but_no_review(drifted_project, start_session):
    drifted_project.replace_in_file("entries.toml", 'title = "c"', 'title = "c"\nrelated = "nowhere"')
    session = start_session("c")
    assert "[y] accept the citations only" in session.send_keys()
    assert '"c" cannot be reviewed, because it has errors: entries.toml:' in session.send_keys("y\n")
    status = drifted_project.get_page_status("c")
    assert (status["citations"][0]["state"], status["review"], status["reviewed_by"]) == ("ok", "suspect", "A")


@pytest.mark.parametrize(("first_answer", "is_repeated"), [("y\n", False), ("n\n", True)])
def test_diff_is_repeated_unless_it_was_accepted(drifted_project, start_session, first_answer, is_repeated):
    drifted_project.write_log(drifted_project.initial_log)
    drifted_project.replace_in_file("entries.toml", '"lab/log.md:3"', '["lab/log.md:3", "lab/log.md:2"]')
    drifted_project.run_command("review", "c", "--by", "A")
    drifted_project.write_log(drifted_project.changed_log)
    session = start_session()
    session.send_keys()
    output = session.send_keys(first_answer)
    assert "+beta 0.91" in output and ("+alpha okapi 0.44" in output) == is_repeated
    assert "+alpha okapi 0.44" in session.send_keys("d\n")


def test_answer_survives_an_interruption_while_it_is_written(drifted_project, monkeypatch):
    accept_step = ReviewSession.accept_step

    def interrupt_once(*_, **__):
        monkeypatch.setattr(ReviewSession, "accept_step", accept_step)
        raise KeyboardInterrupt

    monkeypatch.setattr(ReviewSession, "accept_step", interrupt_once)
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    drifted_project.run_command("review", "-i", "--by", "B", expected_exit_code=130)
    assert get_states(drifted_project) == ["ok", "ok", "drifted"]
