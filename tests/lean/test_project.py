"""Detection of a Lake project's root and build inputs."""

import pytest

from encyclopedia.read.lean.project import find_lake_root, is_build_input


@pytest.mark.parametrize(
    ("files", "expected_root"),
    [
        ({"lakefile.toml"}, ""),
        ({"lakefile.toml", "a b/lakefile.lean"}, "a b"),
        ({"a b/c/lakefile.toml", "a b/lakefile.lean"}, "a b/c"),
        ({"other/lakefile.toml", "a b/lean-toolchain"}, None),
    ],
)
def test_lake_root_is_the_nearest_directory_with_a_lakefile(files, expected_root):
    assert find_lake_root("a b/c/D.lean", files.__contains__) == expected_root


def test_build_inputs_are_sources_and_configuration():
    inputs = ["A.lean", "src/A/B.lean", "lakefile.lean", "lakefile.toml", "lean-toolchain", "lake-manifest.json"]
    other_files = ["README.md", "A.olean", ".lake/packages/x/X.lean", "sub/.lake/config/lakefile.lean"]
    assert list(filter(is_build_input, inputs + other_files)) == inputs
