from pathlib import Path

import pytest
from support.trees import make_tree

from astport.inputs import is_excluded
from astport.inputs.config import resolve
from astport.model.errors import InputError
from astport.model.options import Options


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")


def options_of(tmp_path, files, **settings):
    root = make_tree(tmp_path / "project", files)
    return resolve([root / "build/compile_commands.json"], settings)


def test_defaults(tmp_path):
    assert options_of(tmp_path, {}) == Options()


def test_paths_are_relative_to_the_file_and_values_may_be_written_loosely(tmp_path):
    text = """out = "hip"
        mappings = "my.tsv"
        profile = "mine.toml"
        warp = 32
        rocm = 6.10
        skip = ["casts, dim3"]
        no-cache = true""".replace("\n", "\r\n")
    root = tmp_path / "project"
    assert options_of(tmp_path, {"astport.toml": b"\xef\xbb\xbf" + text.encode()}) == Options(
        out=root / "hip",
        mappings=(root / "my.tsv",),
        profile=str(root / "mine.toml"),
        warp="32",
        rocm="6.10",
        skip=("casts", "dim3"),
        cache=False,
    )


def test_a_glob_also_counts_from_the_files_folder(tmp_path):
    options = options_of(tmp_path, {"astport.toml": 'exclude = ["src/vendor"]'})
    root = tmp_path / "project/src"
    assert is_excluded(root / "vendor/a.cu", root, options.exclude)
    assert not is_excluded(root / "own/a.cu", root, options.exclude)


def test_the_call_wins_over_the_file(tmp_path):
    files = {"pyproject.toml": '[tool.astport]\nlaunch = "chevron"\ndim3 = "minimal"\nout = "a"'}
    options = options_of(tmp_path, files, launch="ggl", dim3=None, out="b")
    assert (options.launch, options.dim3, options.out) == ("ggl", "minimal", Path("b"))


def test_the_nearest_file_with_settings_counts(tmp_path):
    files = {"astport.toml": "jobs = 3", "build/pyproject.toml": '[project]\ndependencies = ["astport"]'}
    make_tree(Path(), {"astport.toml": "jobs = 5"})
    assert options_of(tmp_path, files).jobs == 3
    assert resolve([tmp_path / "other"], {}).jobs == 5
    assert options_of(tmp_path, files, config="astport.toml").jobs == 5
    assert options_of(tmp_path, files, config=False).jobs is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('lanch = "ggl"', "unknown setting 'lanch'; did you mean 'launch'"),
        ('layout = "inplace"', "layout: expected mirror or beside or in-place or portable, not 'inplace'"),
        ("jobs = 0", "jobs: expected a whole number"),
        ('arch = "sm_80"', "arch: expected an AMD GPU"),
        ('cache = "no"', "cache: expected true or false"),
        ("exclude = [[]]", "exclude: expected some text"),
        ("\nout = hip", "line 2"),
        ("out = 'a'".encode("utf-16"), "save this file as UTF-8"),
    ],
)
def test_mistakes_are_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"project/astport.toml: .*{cause}"):
        options_of(tmp_path, {"astport.toml": text})
