import json
import shutil
from dataclasses import replace

import pytest
from support.renaming import edit, renaming_plan
from support.trees import commit_all, git, make_tree, snapshot

from astport.model.errors import InputError
from astport.output.apply import apply, check, preview


def translate(root, *arguments, **options):
    return apply(renaming_plan(root, *arguments, **options))


def names(paths):
    return sorted(path.name for path in paths)


@pytest.mark.parametrize("layout", ["mirror", "beside"])
def test_a_second_run_touches_nothing(root, layout):
    assert names(translate(root, layout).written) == sorted(
        ["a.hip", "a.h" if layout == "mirror" else "a_hip.h", "b.hip", "compile_commands.json", "warp.h"]
    )
    times = {path: path.stat().st_mtime_ns for path in root.rglob("*")}
    outcome = translate(root, layout)
    assert (outcome.stale, len(outcome.unchanged)) == (False, 5)
    assert {path: path.stat().st_mtime_ns for path in root.rglob("*")} == times


def test_check_and_preview_foretell_the_run_and_write_nothing(root):
    assert check(renaming_plan(root)).stale
    assert not (root / "hip-port").exists()
    translate(root)
    edit(root / "hip-port/a.hip", "hipOne", "tunedOne")
    assert not check(renaming_plan(root)).stale
    edit(root / "a.cu", "Two", "Three")
    (root / "a.h").unlink()

    plan, before = renaming_plan(root), snapshot(root)
    foretold, contents = check(plan), preview(plan)
    assert snapshot(root) == before
    assert apply(plan) == foretold
    assert {path: path.read_bytes() for path in contents} == contents


def test_a_hand_edit_survives_changes_elsewhere(root):
    translate(root)
    output = root / "hip-port/a.hip"
    edit(output, "hipOne", "tunedOne")
    for old, new in (("Two", "Three"), ("Three", "Four")):
        edit(root / "a.cu", old, new)
        assert translate(root).merged == (output,)
    assert output.read_bytes() == b"// caf\xe9\r\ntunedOne();\r\n\r\nmiddle();\r\n\r\nhipFour();"


def test_a_conflict_keeps_both_sides_and_stands_until_it_is_settled(root):
    translate(root)
    output = root / "hip-port/a.hip"
    edit(output, "hipOne", "tunedOne")
    edit(root / "a.cu", "One", "Uno")
    assert [conflict[:2] for conflict in translate(root).conflicts] == [(output, 2)]
    marked = output.read_bytes()
    assert b"tunedOne" in marked and b"hipUno" in marked

    edit(root / "a.cu", "Two", "Dos")
    assert translate(root).conflicts and check(renaming_plan(root)).stale
    assert output.read_bytes() == marked

    output.write_bytes(b"// caf\xe9\r\ntunedUno();\r\n\r\nmiddle();\r\n\r\nhipTwo();")
    assert not translate(root).conflicts
    assert b"tunedUno" in output.read_bytes() and b"hipDos" in output.read_bytes()


def test_a_lost_base_costs_neither_side(root):
    translate(root)
    edit(root / "hip-port/a.hip", "hipOne", "tunedOne")
    edit(root / "a.cu", "Two", "Dos")
    shutil.rmtree(root / "hip-port/.astport/base")
    assert translate(root).conflicts
    assert all(word in (root / "hip-port/a.hip").read_bytes() for word in (b"tunedOne", b"hipDos"))


def test_an_edited_output_that_git_cannot_merge_is_left_alone(root):
    translate(root)
    edit(root / "hip-port/a.hip", "hipOne", "\0")
    edit(root / "a.cu", "Two", "Dos")
    for _ in range(2):
        assert "not mergeable" in translate(root).conflicts[0].message
    assert b"\0" in (root / "hip-port/a.hip").read_bytes()


def test_an_output_whose_source_is_gone_is_removed_unless_edited(root):
    translate(root)
    edit(root / "hip-port/a.h", "s;", "mine;")
    (root / "a.h").unlink()
    (root / "src/b.cu").unlink()
    outcome = translate(root)
    assert (names(outcome.removed), names(outcome.kept)) == (["b.hip", "warp.h"], ["a.h"])
    assert names((root / "hip-port").iterdir()) == [".astport", "a.h", "a.hip", "compile_commands.json"]
    assert len(list((root / "hip-port/.astport/base").iterdir())) == 3
    assert not check(renaming_plan(root)).stale


def test_an_edited_leftover_keeps_its_compat_header(root):
    translate(root)
    edit(root / "hip-port/src/b.hip", "(p)", "(q)")
    (root / "src/b.cu").unlink()
    assert translate(root).removed == ()


def test_translating_a_part_leaves_the_rest(root):
    translate(root)
    assert translate(root, only=["a.cu"]).removed == ()
    assert translate(root / "src", out=root / "hip-port").removed == ()
    # The part had another root, and so other names. The whole takes those back.
    assert translate(root).removed == (root / "hip-port/b.hip",)


def test_a_copy_that_is_no_longer_needed_goes(root):
    translate(root, "beside")
    edit(root / "a.h", "cudaStream_t", "int")
    assert translate(root, "beside").removed == (root / "a_hip.h",)


def test_an_output_that_has_become_a_source_is_not_removed(root):
    translate(root, "beside")
    (root / "a.h").unlink()
    assert translate(root, "beside", only=["a_hip.h"]).removed == ()


@pytest.mark.parametrize("layout", ["mirror", "beside"])
def test_a_clone_somewhere_else_is_in_step(root, tmp_path, layout):
    translate(root, layout)
    edit(next(root.rglob("a.hip")), "hipOne", "tunedOne")
    commit_all(root)
    clone = tmp_path / "deep/clone"
    git(tmp_path, "clone", "-q", root, clone)
    shutil.rmtree(root)
    assert not any(
        str(tmp_path).encode() in text for name, text in snapshot(clone).items() if ".astport" in name
    )
    assert not check(renaming_plan(clone, layout)).stale

    edit(clone / "a.cu", "Two", "Dos")
    outcome = translate(clone, layout)
    assert (names(outcome.merged), outcome.conflicts) == (["a.hip"], ())
    assert str(root) not in outcome.written[0].read_text()


def test_an_ignored_database_catches_up_after_a_pull(root, tmp_path):
    translate(make_tree(root, {".gitignore": "compile_commands.json\n"}))
    commit_all(root)
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", root, clone)
    assert not check(renaming_plan(clone)).stale
    translate(clone)
    translate(make_tree(root, {"new.cu": ""}))
    commit_all(root)
    git(clone, "pull", "-q")
    assert names(translate(clone).written) == ["compile_commands.json"]
    assert "new.hip" in (clone / "hip-port/compile_commands.json").read_text()


def test_a_hand_edit_in_the_database_survives_a_move_and_a_new_unit(root):
    translate(root)
    edit(root / "hip-port/compile_commands.json", '"file": "a.hip",', '"file": "a.hip", "output": "a.o",')
    moved = root.rename(root.with_name("moved"))
    make_tree(moved, {"src/c.cu": ""})
    translate(moved)
    entries = json.loads((moved / "hip-port/compile_commands.json").read_text())
    assert (entries[0]["output"], len(entries)) == ("a.o", 3)
    assert {entry["directory"] for entry in entries} == {f"{moved}/hip-port"}


def test_a_changed_command_makes_the_port_stale(root):
    translate(root)
    plan = renaming_plan(root)
    generated = {path: text.replace(b'"-c"', b'"-DNEW", "-c"') for path, text in plan.generated.items()}
    assert names(check(replace(plan, generated=generated)).written) == ["compile_commands.json"]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ('{"version": 2}', "Upgrade astport"),
        ("<<<<<<< HEAD", "damaged"),
        ('{"version": 1, "outputs": {"../a.cu": {}}}', "damaged"),
        ('{"version": 1, "outputs": {"a.hip": {"base": "../../a.cu"}}}', "damaged"),
    ],
)
def test_a_record_that_cannot_be_read_stops_the_run(root, record, cause):
    before = snapshot(make_tree(root, {"hip-port/.astport/state.json": record}))
    with pytest.raises(InputError, match=cause):
        translate(root)
    assert snapshot(root) == before


def test_without_a_record_outputs_that_are_up_to_date_are_taken_over(root):
    translate(root)
    shutil.rmtree(root / "hip-port/.astport")
    assert not translate(root).stale
    edit(root / "a.cu", "Two", "Dos")
    assert names(translate(root).written) == ["a.hip"]
