"""Renames what a program declares. All things of one name get one new name, so lookup finds the same."""

from respelling.lexer import WORD, replaced, until
from respelling.vocabulary import headers_spell, headers_test, is_reserved


def rename(program, names, outside):
    """Returns the new text, and each old name's new one. `outside` are names that others may refer to."""
    kept = outside | _spelled_names(program)
    renames, edits = {}, []
    for name in program.declarations:
        if name in kept or is_reserved(name) or _may_be_pasted(name, program):
            continue
        if tokens := _own_tokens(name, program):
            renames[name] = names.fresh(instead_of=name, macro=name in program.macro_names)
            edits += [(token.start, token.end, renames[name]) for token in tokens]
    return replaced(program.text, edits), renames


def _spelled_names(program):
    """Returns the names that are pasted or stringified, or that a string, PTX or a pragma may refer to."""
    found = {token.text for token in program.verbatim}
    for token in program.tokens:
        if token.kind == "string" or token.directive == "pragma":
            found.update(WORD.findall(token.text))
        elif token.before.kind == "string" and token.before.end == token.start:
            found.add(token.text)  # perhaps a literal's suffix
    return found


def _may_be_pasted(name, program):
    """Returns whether `##` could put a name together."""
    if not any(token.text == "##" for token in program.tokens):
        return False
    pieces = {token.text for token in program.verbatim if token not in program.parameter_uses}
    return any(map(name.startswith, pieces)) and any(map(name.endswith, pieces))


def _own_tokens(name, program):
    """Returns the tokens that mean the program's own `name`, or none if tokens cannot tell which do."""
    tokens = [token for token in program.names if token.text == name]
    declarations = program.declarations[name]
    if name in program.macro_names:
        return [] if headers_test(name) else tokens
    if not headers_spell(name):
        return tokens

    # A library has this name too. A member may be there for the library to find, and a call may mean either.
    if any(token.scope == "record" or token.before.text == "namespace" for token in declarations):
        return []
    bare = [token for token in tokens if not token.is_qualified or token in program.parameter_uses]
    if any(_takes_arguments(token) and token not in declarations for token in bare):
        return []
    # No `.` or `::` can lead to a local, so what follows them is the library's.
    is_local = all(token.scope in ("(", "block") or token.directive for token in declarations)
    return bare if is_local or bare == tokens else []


def _takes_arguments(token):
    """Returns whether a name is called, or may have template arguments."""
    if token.after.text == "<":
        return any(later.text == ">" for later in until(token.after, (";",)))
    return token.after.text == "("
