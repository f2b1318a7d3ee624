"""The wheel contains every file that a build needs, and requires only what its platform can install."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from harness import format_entry_toml
from hatchling.builders.wheel import WheelBuilder
from packaging import tags
from packaging.metadata import Metadata


def test_wheel_builds_a_project_outside_the_checkout(project, tmp_path):
    (wheel,) = WheelBuilder(str(Path(__file__).parents[1])).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
    project.write_file("entries.toml", format_entry_toml("a", definition="$x^2$"))
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}

    def run_python(*arguments):
        return subprocess.check_output([sys.executable, *arguments], cwd=project.root, env=environment, text=True)

    assert "installed" in run_python("-c", "import encyclopedia; print(encyclopedia.__file__)")
    run_python("-m", "encyclopedia.generate", "--strict")
    assert project.read_page("a").count_elements("msup") and project.find_broken_links() == []
    run_python("-m", "encyclopedia", "init", "fresh")
    run_python("-m", "encyclopedia", "build", "--strict", "--project", "fresh")


@pytest.mark.parametrize(
    ("platform", "system", "machine", "expected_tag", "expected_packages"),
    [
        ("manylinux_2_35_x86_64", "linux", "x86_64", "manylinux_2_35_x86_64", {"merman", "pikepdf"}),
        ("manylinux_2_34_x86_64", "linux", "x86_64", "any", {"pikepdf"}),
        ("musllinux_1_2_x86_64", "linux", "x86_64", "any", {"pikepdf"}),
        ("macosx_15_0_arm64", "darwin", "arm64", "macosx_15_0_arm64", {"merman", "pikepdf"}),
        ("macosx_14_0_arm64", "darwin", "arm64", "any", {"merman"}),
        ("macosx_15_0_x86_64", "darwin", "x86_64", "any", set()),
        ("win_amd64", "win32", "AMD64", "any", {"merman", "pikepdf"}),
    ],
)
def test_native_package_is_required_only_where_it_has_a_wheel(
    tmp_path, monkeypatch, platform, system, machine, expected_tag, expected_packages
):
    monkeypatch.setattr(tags, "platform_tags", lambda: iter([platform]))
    (wheel,) = WheelBuilder(str(Path(__file__).parents[1])).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        metadata_path = next(name for name in archive.namelist() if name.endswith("/METADATA"))
        requirements = Metadata.from_email(archive.read(metadata_path)).requires_dist
    environment = {"sys_platform": system, "platform_machine": machine, "extra": ""}
    packages = {item.name for item in requirements if not item.marker or item.marker.evaluate(environment)}
    assert packages & {"merman", "pikepdf"} == expected_packages
    assert wheel.endswith(f"-py3-none-{expected_tag}.whl")


def test_pdf_command_names_the_missing_package(project, monkeypatch):
    project.write_file("entries.toml", format_entry_toml("a"))
    monkeypatch.setitem(sys.modules, "pikepdf", None)
    assert "pip install pikepdf" in project.run_command("pdf", expected_exit_code=1).stderr
