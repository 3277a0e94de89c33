import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from astport.passes.assembly import forms
from astport.passes.assembly.lowering import is_ptx, lower, main_instruction
from astport.passes.assembly.parser import (
    Address,
    Argument,
    Instruction,
    Negated,
    Number,
    Results,
    Symbol,
    Untranslatable,
    Vector,
    parse,
)

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)

arguments = st.builds(Argument, st.integers(0, 29))
names = arguments | st.builds(Symbol, st.sampled_from(["_", "%laneid", "%tid.x", "WARP_SZ", "$L__1"]))
numbers = st.builds(
    Number, st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False, allow_infinity=False)
)
scalars = names | numbers | st.builds(Negated, names)
operands = st.one_of(
    scalars,
    st.builds(Vector, st.lists(scalars, min_size=1, max_size=4).map(tuple)),
    st.builds(Results, st.tuples(names, names)),
    st.builds(Address, st.tuples(names) | st.tuples(names, st.builds(Number, st.integers(-99, 99)))),
)
known_opcodes = [".".join((each.name, *sorted(each.flags), *each.types)) for each in forms.forms()]
other_opcodes = """ld.global.L1::evict_last.v2.f32 st.shared.u8 cvt.rni.s32.f32 cvt.rn.f16x2.f32 setp
    set.lt.u32.f32 slct.u32.s32 red.add.u32 cp.async.ca.shared::cta.global cvta.to.shared.u64 mov.b64
    fence.sys bra prefetch.L2"""
opcodes = st.sampled_from(known_opcodes) | st.sampled_from(other_opcodes.split())
instructions = st.builds(
    Instruction,
    opcodes,
    st.lists(operands, max_size=4).map(tuple),
    st.none() | names | st.builds(Negated, names),
)
spaces = st.sampled_from([" ", "\n\t", " /* ; { */ ", " // mov.u32 %0;\n"])


def tokens_of(part):
    def listed(items, separator):
        return [token for item in items for token in (separator, *tokens_of(item))][1:]

    match part:
        case Instruction(opcode, items, guard):
            return [*(["@", *tokens_of(guard)] if guard else []), opcode, *listed(items, ","), ";"]
        case Argument(index):
            return [f"%{index}"]
        case Symbol(name):
            return [name.replace("%", "%%")]
        case Number(value):
            return [repr(value)]
        case Negated(inner):
            return ["!", *tokens_of(inner)]
        case Vector(items):
            return ["{", *listed(items, ","), "}"]
        case Results(items):
            return listed(items, "|")
    return ["[", *listed(part.items, "+"), "]"]


@seeded
@given(st.lists(instructions, max_size=4), st.lists(spaces, min_size=1, max_size=5))
def test_a_printed_program_parses_to_itself_whatever_the_spacing(program, gaps):
    tokens = [token for instruction in program for token in tokens_of(instruction)]
    text = "".join(token + gaps[index % len(gaps)] for index, token in enumerate(tokens))
    assert parse(text).statements == tuple(program)


@seeded
@given(instructions)
def test_a_lowered_instruction_keeps_each_operand_or_is_refused(instruction):
    text = " ".join(tokens_of(instruction))
    with contextlib.suppress(Untranslatable):
        (code,) = lower(text).statements
        assert set(re.findall(r"%\d+", code)) == set(re.findall(r"%\d+", text))
        assert code.count("(") == code.count(")")


pieces = st.sampled_from(
    [*'{}[]();,:@!|+-~<>*%.\\"', ".reg", ".b32", "p", "%1", "0x", "0f7f", "09", "1e999", "<<", "/*"]
)


@seeded
@given(st.lists(pieces | opcodes | st.text(max_size=2), max_size=12).map(" ".join))
def test_any_text_is_lowered_or_refused_with_a_reason(text):
    assert main_instruction(text)
    try:
        assert lower(text).headers
    except Untranslatable as problem:
        assert str(problem)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("017", 15),
        ("0b101U", 5),
        ("0xFFFFFFFFFFFFFFFF", -1),
        ("1 << 4 | 2 * 3 - 5", 17),
        ("~(0xf0 & 0xcc) & 255", 63),
        ("0f3FC00000", 1.5),
        ("-0d4000000000000000", -2.0),
        ("1e-2", 0.01),
    ],
)
def test_constants(text, value):
    assert parse(f"mov.b64 %0, {text};").statements[0].operands[1] == Number(value)


def test_deep_brackets_are_refused():
    with pytest.raises(Untranslatable):
        parse(f"mov.b32 %0, {'(' * 5000}1{')' * 5000};")


def test_a_register_hides_an_outer_one_of_its_name():
    inner, outer = parse("{ .reg .b32 t; { .reg .b32 t; not.b32 t, %0; } not.b32 t, %0; }").statements
    assert inner.operands[0].name != outer.operands[0].name


@pytest.mark.parametrize(
    ("template", "symbol"),
    [
        ("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0}, {%1}, {%2}, {%3};", "mma"),
        ("{ .reg .pred p; setp.ne.u32 p, %0, 0; wgmma.fence.sync.aligned; }", "wgmma"),
        ("cp.async.bulk.shared::cluster.global [%0], [%1], %2, [%3];", "cp.async.bulk"),
        ("cp.async.bulk.tensor.2d.global.shared::cta [%0, {%1, %2}], [%3];", "cp.async.bulk"),
        ("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;", "cvt"),
        ("bar.arrive 1, 64;", "bar"),
        ("mov.u32 %0, %%dynamic_smem_size;", "%dynamic_smem_size"),
        ("ld.param.u32 %0, [%1];", "ld"),
        ("{ .reg .pred p; setp.ne.u32 p, %0, 0;", "setp"),
    ],
)
def test_a_refusal_names_the_instruction(template, symbol):
    assert is_ptx(template)
    with pytest.raises(Untranslatable) as refusal:
        lower(template)
    assert (refusal.value.symbol or main_instruction(template)) == symbol


@pytest.mark.parametrize(
    "template",
    [
        "rdtsc",
        "mov %1, %0; add $1, %0",
        "add.w %0, %1",
        "fence.i",
        "s_waitcnt vmcnt(0)",
        ".p2align 4",
        "exit",
    ],
)
def test_other_assembly_is_not_ptx(template):
    assert not is_ptx(template)
