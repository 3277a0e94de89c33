"""Splits a CUDA source into tokens that know their place. Every branch of an #if is read."""

import re
from dataclasses import dataclass, field

WORD = re.compile(r"[A-Za-z_]\w*")
_TOKEN = re.compile(
    r"""(?P<space>\\\r?\n|[^\S\n]+|//[^\n]*|/\*(?s:.*?)\*/|^\xef\xbb\xbf)
    |(?P<newline>\n)
    |(?P<prose>\#[ \t]*(?:error|warning|pragma|include[ \t]*[<"])(?:\\\r?\n|[^\n])*)
    |(?P<string>(?:u8|[uUL])?(?:R"(?P<fence>\w*)\((?s:.*?)\)(?P=fence)"|"(?:\\(?s:.)|[^"\\\n])*")
        |__has_include\s*\([^)]*\))
    |(?P<literal>[uUL]?'(?:\\.|[^'\\\n])+'|\.?\d(?:[eEpP][-+]|'\w|[\w.])*)
    |(?P<name>[A-Za-z_]\w*)
    |(?P<mark><<<|<<|::|->|\#\#|\.\.\.|&&|\|\||[-+*/%&|^<>=!]=|.)""",
    re.VERBOSE,
)
_RECORD = re.compile(
    r"\b(struct|class|union|enum)( class)?( \w+ \( \w+ \))?( \w+)?( < [^()]* >)?( final)?( : [^()]*)?$"
)
_NAMESPACE = re.compile(r'\bnamespace[\w :]*$|extern "C"$')


@dataclass(eq=False)
class Token:
    text: str = ""
    kind: str = ""
    start: int = 0
    line: int = 0
    directive: str = ""  # such as "define"; empty in code
    branch: tuple = ()  # the lines of the #if, #elif and #else that it stands under
    scopes: tuple = ()  # outermost first: "(", "[", "block", "record", "enum" or "namespace"
    # Its neighbours in the same directive, or in the code with directives left out.
    before: "Token" = field(default=None, repr=False)
    after: "Token" = field(default=None, repr=False)

    @property
    def end(self):
        return self.start + len(self.text)

    @property
    def scope(self):
        return self.scopes[-1] if self.scopes else "namespace"

    @property
    def is_qualified(self):
        before = self.before.before if self.before.text == "template" else self.before
        return before.text in (".", "->", "::")


EDGE = Token()
EDGE.before = EDGE.after = EDGE


def lex(text):
    """Returns the tokens, without comments. A directive that holds no C++ is one token, of kind "prose"."""
    tokens, code, branch, scopes, outer_scopes = [], [], (), (), []
    for line in _logical_lines(text):
        is_directive = line[0].text.startswith("#")
        directive = "".join(WORD.findall(_joined(line[:2]))[:1]) if is_directive else ""
        if directive.startswith("if"):
            branch = (*branch, line[0].line)
            outer_scopes.append(scopes)
        elif directive.startswith("el"):
            # Each branch may open the same brace.
            branch, scopes = (*branch[:-1], line[0].line), outer_scopes[-1]
        elif directive == "endif":
            branch = branch[:-1]
            outer_scopes.pop()
        for token in line:
            token.directive, token.branch = directive, branch
        if is_directive:
            _chain([], line, ())
        else:
            scopes = _chain(code, line, scopes)
        tokens += line
    return tokens


def until(token, stops):
    """Returns the tokens from `token` up to the first of `stops` that is in no further bracket."""
    found, depth = [], len(token.scopes)
    while token is not EDGE and len(token.scopes) >= depth:
        if len(token.scopes) == depth and token.text in stops:
            break
        found.append(token)
        token = token.after
    return found


def inside(bracket):
    """Returns the tokens between an opening bracket and its partner."""
    return until(bracket.after, ()) if len(bracket.after.scopes) > len(bracket.scopes) else []


def statement_before(token):
    """Returns the text from the last `;` or brace up to `token`, with a space between tokens."""
    found = []
    while (token := token.before).text not in ("", ";", "{", "}"):
        found.append(token)
    return _joined(reversed(found))


def replaced(text, edits):
    """Returns `text` with each (start, end, new text) applied."""
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _joined(tokens):
    return " ".join(token.text for token in tokens)


def _logical_lines(text):
    lines, number = [[]], 1
    for match in _TOKEN.finditer(text):
        if match.lastgroup == "newline":
            lines.append([])
        elif match.lastgroup != "space":
            lines[-1].append(Token(match[0], match.lastgroup, match.start(), number, before=EDGE, after=EDGE))
        number += match[0].count("\n")
    return filter(None, lines)


def _chain(chain, tokens, scopes):
    """Links `tokens` to the end of `chain`, and returns the scopes that are open after them."""
    for token in tokens:
        if chain:
            token.before, chain[-1].after = chain[-1], token
        chain.append(token)
        if token.text in (")", "]", "}"):
            scopes = scopes[:-1]
        token.scopes = scopes
        if token.text in ("(", "[", "{"):
            scopes = (*scopes, _scope_opened_by(token))
    return scopes


def _scope_opened_by(bracket):
    if bracket.text != "{":
        return bracket.text
    head = statement_before(bracket)
    if record := _RECORD.search(head):
        return "enum" if record[1] == "enum" else "record"
    return "namespace" if _NAMESPACE.search(head) else "block"
