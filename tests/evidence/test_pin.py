"""`pin` rewrites references and nothing else."""

import os

import pytest
from harness import format_entry_toml

ENTRIES = """\ufeff# lab/log.md:2 stays in a comment\r
[repos]\r
lab   = 'lab'\r
[[entry]]\r
id = "m"\r
title = "é lab/log.md:2"\r
definition = \"\"\"\r
Ünï \\"q\\" `lab\\\\log.md:{}` and\\\r
   `lab/log.md:{}`.\"\"\"\r
evidence = [ 'lab/log.md:{}',"lab/log.md:{}" ]"""
NOTE = "---\r\ntitle: N\r\n---\r\n%% `lab/log.md:2` %%\r\n"
NOTE += "> - `` lab/log.md:{} ``\r\n\r\n| a |\r\n|---|\r\n| `lab/log.md:{}` |"


def test_pin_changes_only_line_ranges_even_when_they_overlap(lab_project):
    lab_project.write_file("entries.toml", ENTRIES.format("2", "2–3", "3-3", "2, 5-6"))
    lab_project.write_file("notes/n.md", NOTE.format(2, 3))
    lab_project.run_command("build")
    lab_project.write_log("new\n" + lab_project.initial_log)
    lab_project.run_command("pin")
    assert lab_project.read_file("entries.toml") == ENTRIES.format("3", "3–4", "4-4", "3, 6-7")
    assert lab_project.read_file("notes/n.md") == NOTE.format(3, 4)
    assert lab_project.collect_diagnostics() == []
    lock = lab_project.read_file("encyclopedia.lock")
    lab_project.run_command("pin")
    lab_project.run_command("build")
    assert lab_project.read_file("encyclopedia.lock") == lock


def test_changed_text_requires_accept(lab_project):
    lab_project.cite_and_build("log.md:2")
    lab_project.write_log("new\n" + lab_project.initial_log.replace("0.43", "0.5"))
    assert "pin --accept m" in lab_project.run_command("pin").stdout and lab_project.get_citation_states() == [
        ("changed", "3")
    ]
    lab_project.run_command("pin", "--accept", "m")
    assert lab_project.get_citation_states() == [("ok", "3")] and "log.md:3" in lab_project.read_file("entries.toml")
    assert "no entry or article" in lab_project.run_command("pin", "--accept", "nobody", expected_exit_code=1).stderr


def test_reference_is_not_rewritten_to_one_that_pins_other_text(lab_project):
    lab_project.cite_and_build("log.md:2", "log.md:3")
    lab_project.write_log("new\n" + lab_project.initial_log.replace("beta 0.90\n", ""))
    original_entries = lab_project.read_file("entries.toml")
    assert "settle that citation first" in lab_project.run_command("pin").stdout
    assert lab_project.read_file("entries.toml") == original_entries and lab_project.get_citation_states() == [
        ("moved", "3"),
        ("gone", ""),
    ]


@pytest.mark.parametrize("is_built_first", [False, True])
def test_at_option_pins_citations_at_an_earlier_commit(lab_project, is_built_first):
    lab_project.write_log("new\n\n" + lab_project.initial_log)
    lab_project.write_file(
        "entries.toml", '[repos]\nlab = "lab"\n' + format_entry_toml("m", 'evidence = ["lab/log.md:2-3"]')
    )
    if is_built_first:
        lab_project.run_command("build")
    lab_project.run_command("pin", "--at", lab_project.first_commit[:7])
    assert lab_project.get_citation_states() == [("moved", "4-5")]
    lab_project.run_command("pin")
    lab_project.run_command("pin", "--at", f"lab={lab_project.first_commit}")
    assert lab_project.get_citation_states() == [("ok", "4-5")]
    assert "no repository" in lab_project.run_command("pin", "--at", "nowhere", expected_exit_code=1).stderr


def test_committed_pin_is_replaced_only_if_its_page_is_named(lab_project):
    lab_project.write_log("new\n\n" + lab_project.initial_log)
    lab_project.write_file(".gitignore", "lab\nsite\n")
    lab_project.cite_and_build("log.md:2-3")
    lab_project.commit_all()
    lab_project.run_command("pin", "--at", lab_project.first_commit)
    assert lab_project.get_citation_states() == [("ok", "2-3")]
    lab_project.run_command("pin", "m", "--at", lab_project.first_commit)
    assert lab_project.get_citation_states() == [("moved", "4-5")]


def test_references_in_the_book_are_not_rewritten(lab_project):
    chapter = "## Sources\n\n| Section | Claim | Source |\n|---|---|---|\n| 1 | m is 0.43 | `lab/log.md:2` |\n"
    lab_project.write_file("chapters/ch1.md", chapter)
    lab_project.write_file(
        "entries.toml", '[repos]\nlab = "lab"\n' + format_entry_toml("m", 'book_records = ["log.md"]')
    )
    lab_project.run_command("build")
    lab_project.write_log("new\n" + lab_project.initial_log)
    assert "edit the reference in chapters/ch1.md" in lab_project.run_command("pin").stdout
    assert lab_project.read_file("chapters/ch1.md") == chapter and lab_project.get_citation_states() == [("moved", "3")]


@pytest.mark.parametrize("interrupted_write", range(1, 5))
def test_interrupted_pin_loses_no_pins(lab_project, monkeypatch, interrupted_write):
    lab_project.write_file("notes/n.md", "`lab/log.md:2` `lab/log.md:3`")
    lab_project.cite_and_build("log.md:2", "log.md:3")
    lab_project.write_log("new\n" + lab_project.initial_log)
    calls, replace = [], os.replace

    def replace_or_interrupt(source, target):
        calls.append(target)
        if len(calls) == interrupted_write:
            raise KeyboardInterrupt
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_or_interrupt)
        lab_project.run_command("pin", expected_exit_code=130)
    lab_project.run_command("build")
    lab_project.run_command("pin")
    assert (
        lab_project.get_citation_states() == [("ok", "3"), ("ok", "4")]
        and lab_project.read_file("notes/n.md") == "`lab/log.md:3` `lab/log.md:4`"
    )
    assert "pending" not in lab_project.read_file("encyclopedia.lock")


def test_registry_is_not_rewritten(lab_project):
    registry = '[[test]]\nclaim = "c"\nentries = ["m"]\noutcome = "survived"\nrecord = "lab/log.md:2"\n'
    lab_project.write_file("claims/transformations/r.toml", registry)
    lab_project.cite_and_build()
    lab_project.write_log("new\n" + lab_project.initial_log)
    assert "edit the reference in claims" in lab_project.run_command("pin").stdout
    assert lab_project.read_file("claims/transformations/r.toml") == registry


def test_shared_reference_must_be_accepted_for_every_page(lab_project):
    volume = '[volume]\nnumber = 1\ntitle = "V"\nrepo = "lab"\nchapters = []\nstanding = "See `lab/log.md:2`."\n'
    lab_project.write_file("volumes/v.toml", volume + format_entry_toml("a") + format_entry_toml("b"))
    lab_project.cite_and_build()
    lab_project.write_log("new\n" + lab_project.initial_log.replace("0.43", "0.5"))
    assert "accept it for b in the same run" in lab_project.run_command("pin", "--accept", "a").stdout
    assert lab_project.get_page_status("b")["citations"][0]["state"] == "changed"
    lab_project.run_command("pin", "--accept", "a", "b")
    assert "log.md:3" in lab_project.read_file("volumes/v.toml") and lab_project.collect_diagnostics() == []


@pytest.mark.parametrize("name", ["it's.md", "log.md@abcd", "cost$.md"])
def test_new_path_that_would_not_parse_is_rejected(lab_project, name):
    lab_project.cite_and_build("log.md")
    original_entries = lab_project.read_file("entries.toml")
    lab_project.run_git("mv", "log.md", name, repo="lab")
    lab_project.commit_all("lab")
    assert (
        "cannot rewrite" in lab_project.run_command("pin", expected_exit_code=1).stderr
        and lab_project.read_file("entries.toml") == original_entries
    )


def test_text_that_moved_before_its_first_commit_is_pinned_at_the_committed_lines(lab_project):
    lab_project.write_log(lab_project.initial_log + "fresh\n", commit=False)
    lab_project.cite_and_build("log.md:7")
    head_commit = lab_project.write_log("new\n" + lab_project.initial_log + "fresh\n")
    lab_project.run_command("build")
    lab_project.write_log(lab_project.initial_log)
    assert f"lab/log.md:8@{head_commit[:12]}" in lab_project.collect_diagnostics()[0]["hint"]
