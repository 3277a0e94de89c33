"""Lowers a template into which a macro puts its arguments, as in `"shl.b32 %0, %1, " #count ";"`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from astport.passes.assembly.lowering import Lowered, lower
from astport.passes.assembly.parser import Untranslatable
from astport.passes.assembly.statement import PARAMETER_MARK

_DECIMAL_OR_HEX = re.compile(r"-?(0|[1-9]\d*|0[xX][0-9a-fA-F]+)")
_UNUSUAL_NUMBER = 918273  # stands for any number, and is easy to find again


def lower_for_uses(template: str, uses: Sequence[Mapping[str, str]]) -> Lowered:
    """The one C++ that serves every use of the macro. `uses` holds each one's arguments by parameter."""
    if PARAMETER_MARK not in template:
        return lower(template)
    results = [_lower_for(template, arguments) for arguments in uses]
    if len({(each.declarations, each.statements) for each in results}) != 1:
        raise Untranslatable("no one C++ form serves every use of this macro")
    return results[0]._replace(
        headers=frozenset().union(*(each.headers for each in results)),
        special_registers=frozenset().union(*(each.special_registers for each in results)),
    )


def _lower_for(template: str, arguments: Mapping[str, str]) -> Lowered:
    """Lowers the text of one use, then puts the parameters back where their arguments turn up."""
    pieces = template.split(PARAMETER_MARK)
    parameters = pieces[1::2]
    texts = {
        parameter: str(_UNUSUAL_NUMBER + at)
        if _DECIMAL_OR_HEX.fullmatch(text) and _is_operand(template, parameter)
        else text
        for at, (parameter, text) in enumerate(arguments.items())
    }
    pieces[1::2] = [texts.get(parameter, "") for parameter in parameters]
    lowered = lower("".join(pieces))
    code = "\n".join(lowered.statements)
    for parameter in dict.fromkeys(parameters):
        text = texts.get(parameter, "")
        code, count = _restore(code, text, parameter) if re.fullmatch(r"\w+", text) else (code, 0)
        if count != parameters.count(parameter):
            raise Untranslatable(f"the C++ for this PTX has no place for the macro's `{parameter}`")
    return lowered._replace(statements=tuple(code.split("\n")))


def _is_operand(template: str, parameter: str) -> bool:
    """Whether it stands by itself, and is not part of a name, as in `.u32`."""
    return not re.search(rf"[\w.]{PARAMETER_MARK}{re.escape(parameter)}{PARAMETER_MARK}", template)


def _restore(code: str, text: str, parameter: str) -> tuple[str, int]:
    """Where the text is part of a longer name, the parameter is pasted to the rest."""

    def pasted(found: re.Match[str]) -> str:
        return "##".join(filter(None, (found[1], parameter, found[2])))

    before = r"(_?)(?<![A-Za-z0-9%])" if not text.isdigit() else r"(_[a-z]|(?<![\w%.]))"
    return re.subn(rf"{before}{text}(?![A-Za-z0-9])(_?)", pasted, code)
