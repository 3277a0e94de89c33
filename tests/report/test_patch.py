"""Applying the patch leaves what writing the plan leaves."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.renaming import edit
from support.trees import commit_all, make_tree, snapshot
from support.views import changes_of, toy_plan

from astport.model import Edit, Fix
from astport.model.plan import FilePlan, Verdict
from astport.output.apply import apply, check, preview
from astport.report.preview import unified
from astport.report.preview.change import Change
from astport.report.preview.lines import differing
from astport.report.terminal import Terminal
from astport.rewriter import merge

FILES = {
    "plain.cu": "one\n" * 9 + "cudaA();\n" + "two\n" * 9 + "cudaB();\n",
    "windows.cu": b"\xef\xbb\xbfcudaA();\r\n\r\n// caf\xe9\r\ncudaB();\r\n",
    "unended.cu": "x\ncudaA();",
    "unended context.cu": "cudaA();\n-- x\n++ y",
    "old mac.cu": "cudaA();\rcudaB();\r\0\f\n",
    'src/naïve "q"\t\\.cu': '#include "warp.h"\ncudaA();\n',
    "src/empty.h": "",
    "src/same.h": "int x;\n",
    "src/edited.h": "cudaStream_t s;\n",
}


def patch_of(plan) -> bytes:
    return unified.render(plan, changes_of(plan), preview(plan), check(plan).removed)


def assert_patch_equals_writing(plan, top: Path):
    before = snapshot(top)
    patch = patch_of(plan)
    assert snapshot(top) == before
    copy = shutil.copytree(top, top.with_name("copy"), symlinks=True)
    folder = copy / unified.patch_folder(plan).relative_to(top)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=folder, check=True)
    apply(plan, force=True)
    patched, written = ({k: v for k, v in snapshot(t).items() if ".astport/" not in k} for t in (copy, top))
    assert patched == written
    return patch


@pytest.mark.parametrize("layout", ["mirror", "beside", "in-place"])
def test_each_layout(tmp_path, layout):
    root = make_tree(tmp_path / "project", FILES)
    patch = assert_patch_equals_writing(toy_plan(root, layout), root)
    assert (b"copy from plain.cu\n" in patch) == (layout != "in-place")
    assert b"astport_compat/warp.h\nnew file mode" in patch
    assert b"deleted file" not in patch


def test_an_output_beside_the_project(tmp_path):
    root = make_tree(tmp_path / "top/project", FILES)
    assert_patch_equals_writing(toy_plan(root, out=tmp_path / "top/port"), tmp_path / "top")


def test_a_project_deep_in_a_repository(tmp_path):
    root = make_tree(tmp_path / "top/lib/gpu", FILES)
    commit_all(tmp_path / "top")
    assert b"copy from lib/gpu/plain.cu\n" in assert_patch_equals_writing(toy_plan(root), tmp_path / "top")


def test_linked_sources(tmp_path):
    make_tree(tmp_path, {"project/real.txt": "cudaA();\n", "far.txt": "cudaB();\n"})
    os.symlink("real.txt", tmp_path / "project/near.cu")
    os.symlink("../far.txt", tmp_path / "project/far.cu")
    assert_patch_equals_writing(toy_plan(tmp_path / "project"), tmp_path / "project")


def test_a_second_run_shows_only_what_would_change(tmp_path):
    root = make_tree(tmp_path / "project", FILES)
    apply(toy_plan(root))
    assert patch_of(toy_plan(root)) == b""
    edit(root / "hip-port/plain.hip", "hipA();", "hipA(); // by hand")
    edit(root / "plain.cu", "cudaB", "cudaC")
    (root / "unended.cu").unlink()
    patch = assert_patch_equals_writing(toy_plan(root), root)
    assert b"-hipB();\n+hipC();\n" in patch
    assert b"by hand" in (root / "hip-port/plain.hip").read_bytes()


def test_the_terminal_gets_colours_but_no_control_character_of_the_source(tmp_path):
    patch = patch_of(toy_plan(make_tree(tmp_path, {"a.cu": "cudaA(); // \x1b[2J\r\n"})))
    assert "\x1b[32m+hipA(); // \\x1b[2J\x1b[0m\n" in unified.for_terminal(patch, Terminal(colour=True))
    assert "\x1b" not in unified.for_terminal(patch, Terminal())


def rebuilt(old, new, blocks):
    lines = list(old)
    for block in reversed(blocks):
        assert block.old or block.new
        lines[block.old.start : block.old.stop] = new[block.new.start : block.new.stop]
    return lines


TEXTS = st.lists(st.sampled_from([b"a", b"b", b"\n", b"\n", b"\r\n"]), max_size=14).map(b"".join)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(TEXTS, st.data())
def test_marks_and_blocks_lead_from_the_original_to_any_result(original, data):
    offsets = sorted(data.draw(st.lists(st.integers(0, len(original)), max_size=8)))
    spans = zip(offsets[::2], offsets[1::2], strict=False)
    fixes = tuple(Fix("", (Edit(start, end, data.draw(TEXTS)[:3]),)) for start, end in spans)
    ported = merge.apply(original, fixes)
    after = data.draw(st.sampled_from([ported, ported + b"c\n", ported.replace(b"b\n", b"c\nc\n")]) | TEXTS)
    change = Change(FilePlan(Path(), None, True, Verdict.EDITED, "", original, ported, fixes, (), {}), after)

    text = bytearray(original)
    for mark in reversed(change.marks):
        text[slice(*mark.old)] = after[slice(*mark.new)]
    assert text == after
    assert rebuilt(change.old.lines, change.new.lines, change.blocks) == change.new.lines


def test_long_texts_are_pinned_by_their_unique_lines():
    old = [b"%d\n" % (number if number % 2 else 0) for number in range(20_000)]
    new = [b"changed\n" if number % 50 == 10 else line for number, line in enumerate(old)]
    blocks = differing(old, new)
    assert [len(block.old) for block in blocks] == [1] * 400
    assert rebuilt(old, new, blocks) == new
