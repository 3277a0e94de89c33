"""What tokens alone can tell about a program: its macros, its declarations and what must stay as spelled."""

import re
from collections import defaultdict
from typing import NamedTuple

from respelling.lexer import WORD, Token, inside, lex, statement_before, until
from respelling.vocabulary import BUILTIN_TYPES, KEYWORDS, LIBRARY_TYPE, SPECIFIERS

_TYPE_KEYWORDS = BUILTIN_TYPES | {"auto", "void"}
_TAGS = ("struct", "class", "union", "enum", "typename")
_ENDS_IN_TEMPLATE = re.compile(r"\w < [\w:,<>* ]+ >( [*&])*$")


class Macro(NamedTuple):
    name: Token
    parameters: list
    body: list


class Program:
    def __init__(self, text):
        self.text = text
        self.tokens = lex(text)
        self.names = [token for token in self.tokens if token.kind == "name"]
        self.macros = [_macro(token) for token in self.names if _names_a_macro(token)]
        self.macro_names = {macro.name.text for macro in self.macros}
        self.parameter_uses = {
            token
            for macro in self.macros
            for token in macro.parameters + macro.body
            if token.text in {parameter.text for parameter in macro.parameters}
        }
        self.declarations = self._declarations()
        self.verbatim = self._verbatim()

    def _declarations(self):
        """Returns the tokens that declare each name. Where a token might be a use, it is left out."""
        found, types = defaultdict(list), set(_TYPE_KEYWORDS)
        heads = {token for macro in self.macros for token in (macro.name, *macro.parameters)}
        for token in self.names:
            if token.text in KEYWORDS or token.directive not in ("", "define"):
                continue
            if _declares_a_type(token):
                types.add(token.text)
            elif token not in heads and not _declares_a_value(token, types):
                continue
            found[token.text].append(token)
        return dict(found)

    def _verbatim(self):
        """Returns the tokens whose spelling may reach a `#` or a `##`."""
        found = {
            token
            for macro in self.macros
            for token in macro.body
            if token.before.text in ("#", "##") or token.after.text == "##"
        }
        quoting, size = {"assert"}, None
        while size != (size := len(found) + len(quoting)):
            found.update(
                argument
                for token in self.names
                if token.text in quoting and token.after.text == "(" and not _names_a_macro(token)
                for argument in inside(token.after)
            )
            passed = {token.text for token in found}
            for macro in self.macros:
                if any(token in found or token.text in quoting for token in macro.body):
                    quoting.add(macro.name.text)
                if macro.name.text in passed:
                    found.update(macro.body)
        return found

    def words(self):
        """Returns every word of the text."""
        return set(WORD.findall(self.text))


def _names_a_macro(token):
    return token.before.text == "define" and token.before.before.text == "#"


def _macro(name):
    rest = until(name, ())[1:]
    if name.after.text != "(" or name.after.start != name.end:
        return Macro(name, [], rest)
    parameters = inside(name.after)
    return Macro(name, [token for token in parameters if token.kind == "name"], rest[len(parameters) + 2 :])


def _declares_a_type(token):
    """Returns whether a token names a new record, alias, namespace or type parameter."""
    before, after = token.before.text, token.after.text
    if before in _TAGS:
        return after in ("{", ":") or (token.before.before.text in ("<", ",") and after in (",", ">", "="))
    if before in ("using", "namespace"):
        return after in ("=", "{")
    return after == ";" and statement_before(token).startswith("typedef ")


def _declares_a_value(token, types):
    """Returns whether a token names a new variable, parameter, function, field or enumerator."""
    if token.scope == "enum":
        return token.before.text in ("{", ",")
    if token.before.text == "," and token.after.text in ("=", ";"):
        return token.scope in ("block", "record", "namespace")
    if token.after.text not in ("=", ";", ",", ")", "(", "[", "{", ":", ">"):
        return False
    last, indirect = token.before, False
    while last.text in SPECIFIERS or re.fullmatch(r"__\w+__|[*&]|\.\.\.", last.text):
        indirect |= last.text in ("*", "&")
        last = last.before
    if last.text == ">":
        return bool(_ENDS_IN_TEMPLATE.search(statement_before(token)))
    if last.text in types or LIBRARY_TYPE.fullmatch(last.text):
        return True
    # `a * b` may be a product, but two names in a row can only be a type and what it declares.
    return not indirect and last.kind == "name" and last.text not in KEYWORDS and not _names_a_macro(last)
