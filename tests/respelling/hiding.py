"""Hides types behind aliases and calls behind macros, each defined on a line of its own."""

import re
from dataclasses import dataclass, field

from respelling.lexer import inside, replaced
from respelling.vocabulary import BUILTIN_TYPES, KEYWORDS, LIBRARY_TYPE

FORMS = {
    "typedef": "typedef {hidden} {name};",
    "using": "using {name} = {hidden};",
    "object macro": "#define {name} {hidden}",
    "function macro": "#define {name}(...) {hidden}(__VA_ARGS__)",
}
_MARKED = re.compile(r"astport: *(?:off(?s:.*?)(?:astport: *on|\Z)|ignore.*\n?)")


@dataclass
class Alias:
    form: str
    name: str
    hidden: str
    above: int  # the line that its definition stands above
    uses: list = field(default_factory=list)  # the tokens that it replaces

    @property
    def definition(self):
        return FORMS[self.form].format(name=self.name, hidden=self.hidden)


def hide(program, names, random):
    """Returns the new text, and its aliases in the order of their lines."""
    aliases, marked = {}, _marked_lines(program.text)
    for token, above, forms in (*_types(program), *_calls(program)):
        if token in program.verbatim or {token.line, above} & marked or random.random() < 0.35:
            continue
        form = random.choice(forms)
        # Each #if branch has its own, or a name that only one platform knows would leave its branch.
        key = (token.text, form, token.branch)
        if key not in aliases:
            aliases[key] = Alias(form, names.fresh(macro=form.endswith("macro")), token.text, above)
        aliases[key].uses.append(token)

    ordered = sorted(aliases.values(), key=lambda alias: alias.above)
    edits = [(token.start, token.end, alias.name) for alias in ordered for token in alias.uses]
    lines = replaced(program.text, edits).split("\n")
    for alias in reversed(ordered):
        lines.insert(alias.above - 1, alias.definition)
    return "\n".join(lines), ordered


def _marked_lines(text):
    """Returns the lines that an `astport:` comment governs. A name that left one would lose the comment."""
    return {
        line
        for match in _MARKED.finditer(text)
        for line in range(text.count("\n", 0, match.start()) + 1, text.count("\n", 0, match.end()) + 2)
    }


def _types(program):
    """Yields each type that an alias can replace, the line of its global declaration, and the forms."""
    start = None
    for token in program.tokens:
        if token.directive == "include":
            start = None
        elif not token.directive and not token.scopes and _starts_a_statement(token, program):
            start = token
        if start and start.branch == token.branch and not token.directive and _is_type(token, program):
            yield token, start.line, ("typedef", "using")


def _calls(program):
    """Yields each callee that a macro can replace, the line of its statement or #define, and the forms."""
    start = None
    bodies = {token: macro.name for macro in program.macros for token in macro.body}
    for token in program.tokens:
        if not token.directive and "(" not in token.scopes and _starts_a_statement(token, program):
            start = token
        place = bodies.get(token) if token.directive else start
        if not place or place.branch != token.branch or not _is_callee(token, program):
            continue
        # A directive may not stand among a macro's arguments.
        takes_arguments = token.after.text == "(" and not _holds_a_directive(token.after, program)
        yield token, place.line, ("object macro", "function macro")[: 1 + takes_arguments]


def _starts_a_statement(token, program):
    """Returns whether a token is the first both of its line and of a statement or declaration."""
    if program.text[: token.start].rpartition("\n")[2].strip():
        return False
    if token.before.text == "}":
        # The brace may end a type whose variable follows, or a member's initializer.
        return token.kind == "name" and token.after.text not in (";", ",", "[", "=")
    return token.before.text in ("", ";", "{")


def _is_type(token, program):
    if token.text in BUILTIN_TYPES:
        return not {token.before.text, token.after.text} & BUILTIN_TYPES
    if token.is_qualified or token.before.text in ("struct", "union", "enum"):
        return False
    return bool(LIBRARY_TYPE.fullmatch(token.text)) and token.text not in program.declarations


def _is_callee(token, program):
    if token.kind != "name" or token.after.text not in ("(", "<<<"):
        return False
    if token.text in KEYWORDS or token.text in program.macro_names or token in program.parameter_uses:
        return False
    is_attribute = token.text.startswith("__") and token.text.endswith("__")
    if is_attribute or LIBRARY_TYPE.fullmatch(token.text) or token.is_qualified:
        return False
    is_declaration = token in program.declarations.get(token.text, ())
    return not is_declaration and bool(token.directive or "block" in token.scopes)


def _holds_a_directive(bracket, program):
    end = (inside(bracket) or [bracket])[-1].after.start
    return bool(re.search(r"\n\s*#", program.text[bracket.start : end]))
