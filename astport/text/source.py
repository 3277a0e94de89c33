"""One file as its tokens show it, with no preprocessing and no types."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from pathlib import Path

from astport.model import Finding, Severity, Span, display
from astport.model.codes import Code
from astport.text.chevrons import pair_chevrons
from astport.text.directives import (
    Branch,
    Directive,
    Include,
    Macro,
    read_branches,
    read_directives,
    read_include,
    read_macro,
)
from astport.text.tokens import Tokens

_LINE_BREAK = re.compile(rb"\r\n|\r|\n")
_LONGEST_QUOTED_LINE = 2000
_NO_CODE = (b"include", b"include_next", b"error", b"warning", b"pragma", b"line")


class Lines:
    """Turns byte offsets into the places that people and findings speak of."""

    def __init__(self, path: Path, text: bytes) -> None:
        self.path = path
        self.text = text

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in _LINE_BREAK.finditer(self.text))]

    @cached_property
    def newline(self) -> bytes:
        """The line break that inserted lines should use."""
        found = _LINE_BREAK.search(self.text)
        return found[0] if found else b"\n"

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def line_span(self, offset: int) -> Span:
        """The line that holds an offset, with its line break."""
        line = self.line_of(offset)
        end = self.line_starts[line] if line < len(self.line_starts) else len(self.text)
        return Span(self.line_starts[line - 1], end)

    def finding(
        self,
        code: Code,
        span: Span,
        symbol: str,
        message: str,
        advice: str = "",
        severity: Severity | None = None,
    ) -> Finding:
        start, end = self.line_span(span.start)
        return Finding(
            code=code.name,
            severity=severity or code.severity,
            symbol=symbol,
            path=self.path,
            span=span,
            line=self.line_of(span.start),
            column=len(display(self.text[start : span.start])) + 1,
            source_line=display(self.text[start : min(end, start + _LONGEST_QUOTED_LINE)]).rstrip("\r\n"),
            message=message,
            advice=advice or code.advice,
        )


class Source(Tokens, Lines):
    def __init__(self, path: Path, text: bytes) -> None:
        Tokens.__init__(self, text)
        Lines.__init__(self, path, text)

    @cached_property
    def directives(self) -> list[Directive]:
        return read_directives(self)

    @cached_property
    def includes(self) -> list[Include]:
        return [include for line in self.directives if (include := read_include(self, line))]

    @cached_property
    def macros(self) -> list[Macro]:
        return [macro for line in self.directives if (macro := read_macro(self, line))]

    @cached_property
    def branches(self) -> list[Branch]:
        return read_branches(self.directives, len(self.text))

    @cached_property
    def chevrons(self) -> dict[int, int]:
        return pair_chevrons(self)

    @cached_property
    def guard(self) -> Branch | None:
        """The branch of the include guard, if one holds the whole file."""
        lines = [line for line in self.directives if line.keyword != b"pragma"]
        if len(lines) < 3 or not self.branches or self.branches[0].directive != lines[0]:
            return None
        branch = self.branches[0]
        tested = [word for word in self.run(lines[0].tokens[1:]) if word not in (b"(", b")")]
        defined = self.run(lines[1].tokens[1:3])
        is_guard = (
            defined[:1] == [b"define"]
            and tested in ([b"ifndef", *defined[1:]], [b"if", b"!", b"defined", *defined[1:]])
            and len(branch.group) == 1
            and branch.body.end == lines[-1].span.start
            and self.first_code > lines[0].tokens.start
            and lines[-1].tokens.stop == len(self.words) - 1
        )
        return branch if is_guard else None

    @cached_property
    def first_code(self) -> int:
        """The first token that is outside every directive."""
        token = 0
        for directive in self.directives:
            if directive.tokens.start != token:
                break
            token = directive.tokens.stop
        return token

    def directive_at(self, token: int) -> Directive | None:
        at = bisect_right(self._directive_starts, token) - 1
        return self.directives[at] if at >= 0 and token in self.directives[at].tokens else None

    def directives_in(self, tokens: range) -> list[Directive]:
        starts = self._directive_starts
        return self.directives[bisect_left(starts, tokens.start) : bisect_left(starts, tokens.stop)]

    def macro_at(self, token: int) -> Macro | None:
        """The macro whose definition holds a token."""
        directive = self.directive_at(token)
        return self._macros_by_start.get(directive.tokens.start) if directive else None

    def is_code(self, token: int) -> bool:
        """Whether a token is outside the directives that hold a path or plain text."""
        directive = self.directive_at(token)
        return not directive or directive.keyword not in _NO_CODE

    def is_compiled(self, token: int) -> bool:
        """Whether a token is in plain code or in a macro's body, and not elsewhere in a directive."""
        macro = self.macro_at(token)
        return token in macro.body if macro else self.directive_at(token) is None

    def branch_at(self, offset: int) -> Branch | None:
        """The innermost branch that holds an offset. The include guard does not count."""
        at = bisect_right(self._branch_starts, offset) - 1
        branch = self.branches[at] if at >= 0 else None
        while branch and not branch.body.holds(offset):
            branch = branch.parent
        return None if branch is self.guard else branch

    def group_of(self, token: int) -> list[Branch] | None:
        """The branches of the #if whose condition holds a token."""
        directive = self.directive_at(token)
        at = bisect_left(self._branch_starts, directive.span.end) if directive else len(self.branches)
        return (
            self.branches[at].group
            if at < len(self.branches) and self.branches[at].directive is directive
            else None
        )

    def before(self, token: int) -> bytes:
        """The word before a token in its own run of code or macro body; empty at the start."""
        if macro := self.macro_at(token):
            return b"" if token <= macro.body.start else self.words[token - 1]
        if self.directive_at(token):
            return self.words[token - 1]
        while token and (directive := self.directive_at(token - 1)):
            token = directive.tokens.start
        return self.words[token - 1]

    def after(self, token: int) -> bytes:
        """The word after a token in its own run of code or directive; empty at the end."""
        if directive := self.directive_at(token):
            return self.words[token + 1] if token + 1 in directive.tokens else b""
        while directive := self.directive_at(token + 1):
            token = directive.tokens[-1]
        return self.words[token + 1]

    def is_in_braces(self, token: int) -> bool:
        return bisect_left(self.find(b"{"), token) > bisect_left(self.find(b"}"), token)

    def in_comment(self, offset: int) -> bool:
        """Whether an offset lies between tokens."""
        token = bisect_right(self.starts, offset) - 1
        return token < 0 or offset >= self.end(token)

    @cached_property
    def _macros_by_start(self) -> dict[int, Macro]:
        return {macro.directive.tokens.start: macro for macro in self.macros}

    @cached_property
    def _directive_starts(self) -> list[int]:
        return [directive.tokens.start for directive in self.directives]

    @cached_property
    def _branch_starts(self) -> list[int]:
        return [branch.body.start for branch in self.branches]
