"""Declares locals with `auto`. Where the value's type is not plainly the local's, the value states it."""

import re

from respelling.lexer import inside, replaced, until
from respelling.vocabulary import BUILTIN_TYPES, LIBRARY_TYPE

_INDEX = r"(threadIdx|blockIdx|blockDim|gridDim) \. [xyz]"
_SMALL = r"\d{1,9}"
# The values that have each type, with the arguments of calls left out.
_VALUES = {
    "bool": r"true|false",
    "int": rf"(- )?{_SMALL}|warpSize( / {_SMALL})?",
    "unsigned": rf"{_INDEX}( [-+*/%&] ({_INDEX}|{_SMALL}))*|(__ballot_sync|__activemask) \( \)",
    "float": r"\d*\.\d*f",
    "double": r"\d*\.\d*",
    "uint3": r"threadIdx|blockIdx",
    "dim3": r"blockDim|gridDim",
    "cudaError_t": r"cudaSuccess|cudaError[A-Z]\w+|cuda[A-Z]\w+ \( \)",
    "CUresult": r"CUDA_SUCCESS|cu[A-Z]\w+ \( \)",
}


def deduce(program, random):
    """Returns the new text, and how many locals it declares with `auto`."""
    found = [edits for token in program.names if (edits := _edits(token, program)) and random.random() < 0.7]
    return replaced(program.text, [edit for edits in found for edit in edits]), len(found)


def _edits(written, program):
    """Returns the edits for `T name = value;` or `T* name = value;`, if `written` is the T of one."""
    name = written.after.after if written.after.text == "*" else written.after
    if not _starts_a_local(written, program) or name.kind != "name" or name.after.text != "=":
        return []
    value = until(name.after, (";", ","))[1:]
    if not value or value[-1].after.text != ";" or value[-1].line != written.line:
        return []
    if any(token.text == name.text for token in value):
        return []

    is_pointer = name is not written.after
    type_ = written.text
    if is_pointer:
        type_ = f"{'const ' * (written.before.text == 'const')}{type_}*"
    auto, start, end = (written.start, written.end, "auto"), value[0].start, value[-1].end
    if value[0].text == "{":
        return [] if is_pointer else [auto, (start, start, type_)]
    if not is_pointer and _has_type(value, type_, program):
        return [auto]
    # A macro may expand to a list, or to several declarators.
    if any(token.text in program.macro_names and token.scopes == written.scopes for token in value):
        return []
    return [auto, (start, start, f"static_cast<{type_}>("), (end, end, ")")]


def _starts_a_local(token, program):
    if token.directive or token in program.verbatim or token.text in program.declarations:
        return False
    if token.text not in BUILTIN_TYPES and not LIBRARY_TYPE.fullmatch(token.text):
        return False
    before = token.before.before if token.before.text == "const" else token.before
    if before.text == "(":
        return before.before.text == "for"
    return before.text in (";", "{", "}") and token.scope == "block"


def _has_type(value, type_, program):
    arguments = {argument for token in value if token.text == "(" for argument in inside(token)}
    outline = [token.text for token in value if token not in arguments]
    if any(word in program.declarations for word in outline):
        return False
    return bool(re.fullmatch(rf"(make_)?{type_} \( \)|{_VALUES.get(type_, '')}", " ".join(outline)))
