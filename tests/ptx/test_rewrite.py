import pytest
from support.ptx import port

from astport.passes.assembly.parser import Untranslatable


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            'asm("bfe.u32 %0, %1, %2, 5;" : "=r"(field) : "r"(word), "r"(threadIdx.x % 24));',
            "field = astport::ptx::bfe_u32(word, threadIdx.x % 24, 5);",
        ),
        (
            '__asm__ __volatile__(R"(not.b32 %0, %1;)" : "=r"(c ? a : b) : "r"(f(), x) : "memory");',
            "(c ? a : b) = astport::ptx::not_b32((f(), x));",
        ),
        ('asm("mov.u32 %0, %%laneid;" : "=r"(*lane));', "*lane = astport::ptx::laneid();"),
        ('asm("membar" /* all */ ".gl;" :::);', "/* all */ astport::ptx::fence_gpu();"),
        (
            'asm("st.u8 [%0-1], -0x80;" :: "l"(p /* last */ + n));',
            "astport::ptx::st_u8(astport::ptx::offset(p /* last */ + n, -1), -128);",
        ),
    ],
)
def test_one_instruction_becomes_one_expression(before, after):
    assert port(before) == after


def test_a_block_in_a_macro_keeps_the_line_ends_and_evaluates_an_unused_operand():
    before = '#define TWICE(x) \\\r\n\tasm("add.u32 %0, %0, %0;" \\\r\n : "+r"(x) : "r"(next()))\r\n'
    lines = [
        "#define TWICE(x)",
        "\tdo {",
        "\t  auto& ptx_0 = x;",
        "\t  static_cast<void>(next());",
        "\t  ptx_0 = astport::ptx::add_u32(ptx_0, ptx_0);",
        "\t} while (0)",
    ]
    assert port(before) == " \\\r\n".join(lines) + "\r\n"


def test_outputs_are_written_after_every_load():
    after = port('asm("ld.u32 %0, [%3]; ld.u32 %1, [%2];" : "=r"(*p), "=r"(*q) : "l"(p), "l"(q));')
    assert after.index("ptx_0out = ptx_0;") > after.rindex("ld_u32")


def test_an_input_that_the_template_overwrites_is_a_copy():
    assert "auto ptx_0 = x;" in port('asm("mov.u32 %0, 1;" :: "r"(x));')


@pytest.mark.parametrize("text", ['asm("not.b32 %0, %1;" : "=r"(x));', 'asm("mov.b64 %0, 0;" : "=q"(wide));'])
def test_operands_that_do_not_fit_are_refused(text):
    with pytest.raises(Untranslatable):
        port(text)
