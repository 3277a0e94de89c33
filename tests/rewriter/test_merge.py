import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from astport.model import Edit, Fix, Span, insert, replace, wrap
from astport.rewriter.merge import apply, merge

TEXT = b"0123456789abcdef"


def fix(*edits, needs=()):
    return Fix("why", edits, needs)


def test_a_rename_inside_a_cast_inside_a_wrapper_composes():
    fixes = [
        fix(replace(Span(0, 1), b"N")),
        fix(*wrap(Span(0, 1), b"cast(", b")")),
        fix(*wrap(Span(2, 3), b"[", b"]")),
        fix(*wrap(Span(0, 3), b"dim3{", b"}")),
    ]
    kept, lost = merge(fixes)
    assert (apply(b"n+m", kept), lost) == (b"dim3{cast(N)+[m]}", [])


def test_a_fix_that_loses_is_dropped_whole_and_blocks_nothing():
    first = fix(replace(Span(2, 5), b"X"))
    loser = fix(replace(Span(8, 9), b"Y"), insert(3, b"Y"))
    last = fix(replace(Span(8, 9), b"Z"), insert(0, b"Z"))
    assert merge([first, loser, last]) == ([last, first], [(loser, first)])


def test_doubles_count_once_and_lose_no_header():
    edit = insert(1, b"x")
    kept, lost = merge([fix(edit, needs=("a.h",)), fix(edit, needs=("b.h",)), fix(needs=("c.h",))] * 2)
    assert ([fix.needs for fix in kept], lost) == ([("c.h",), ("a.h", "b.h")], [])


def test_fixes_that_were_not_merged_are_refused():
    with pytest.raises(ValueError, match="overlaps"):
        apply(TEXT, [fix(replace(Span(0, 4), b"")), fix(replace(Span(3, 5), b""))])


def collide(one, other):
    return any(a.start < b.end and b.start < a.end for a in one.edits for b in other.edits)


@st.composite
def fixes(draw):
    cuts = sorted(draw(st.lists(st.integers(0, len(TEXT)), min_size=2, max_size=4)))
    text = draw(st.sampled_from([b"", b"X", b"YZ"]))
    return fix(*(Edit(start, end, text) for start, end in zip(cuts[::2], cuts[1::2], strict=False)))


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(fixes(), max_size=8))
def test_merge_agrees_with_comparing_every_pair(given_fixes):
    expected = []
    for candidate in dict.fromkeys(given_fixes):
        if not any(collide(candidate, earlier) for earlier in expected):
            expected.append(candidate)

    kept, lost = merge(given_fixes)
    assert sorted(kept) == sorted(expected)
    assert {loser for loser, _ in lost} == set(given_fixes) - set(kept)
    assert all(winner in kept and collide(loser, winner) for loser, winner in lost)

    edits = [edit for fix in kept for edit in fix.edits]
    untouched = bytes(byte for at, byte in enumerate(TEXT) if not any(e.start <= at < e.end for e in edits))
    result = apply(TEXT, kept)
    assert result.translate(None, b"XYZ") == untouched
    assert len(result) == len(untouched) + sum(len(edit.text) for edit in edits)
