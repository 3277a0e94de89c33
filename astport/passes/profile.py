"""Applies the profile: the project's own names, its headers' paths, its fences and its replaced calls."""

from __future__ import annotations

import re
from collections.abc import Iterator

from astport.model import Edit, Finding, Fix, Span, codes, display, insert, replace
from astport.passes.base import FIRST_RANK, RUNTIME, Output, Pass, Settled
from astport.semantics.collisions import collision
from astport.semantics.declarators import follows_a_type
from astport.semantics.pastes import first_argument, joined, pastes_in
from astport.semantics.twins import translated
from astport.semantics.uses import is_code, qualified_run
from astport.semantics.view import View
from astport.target.profile.profile import PLACEHOLDER
from astport.text import Source, is_identifier
from astport.text.directives import text_start
from astport.text.regions import Regions
from astport.text.tokens import Tokens, is_string

_FENCE = b"#if !defined(__HIP__) && !defined(__HIP_PLATFORM_AMD__)"


def run(view: View) -> Iterator[Output]:
    if view.is_fenced:
        yield from _fence(view.source)
        return
    claimed = Regions(())
    # The user's own words come first, and each step leaves alone what an earlier one has replaced.
    spans: list[Span] = []
    for step in (_substitutions, _calls, _includes, _renames, _guards, _pastes, _runtime):
        for output in step(view):
            edits = output.edits if isinstance(output, Fix) else ()
            if not any(edit.start in claimed or edit.end - 1 in claimed for edit in edits):
                spans += (Span(edit.start, edit.end) for edit in edits)
                yield output
        claimed = Regions(spans)


def _fence(source: Source) -> Iterator[Output]:
    start, newline = text_start(source.text), source.newline
    if not source.text.startswith(_FENCE, start):
        # After a last backslash, one line break would only continue the line.
        ending = newline * (not source.text.endswith((b"\n", b"\r")))
        ending += newline * source.text.rstrip(b"\r\n").endswith(b"\\")
        opening = Edit(start, start, _FENCE + newline, FIRST_RANK)
        closing = insert(len(source.text), ending + b"#endif" + newline)
        yield Fix("the profile fences this file off on AMD", (opening, closing), typed=False)
    name = source.path.name
    yield source.finding(
        codes.FILE_FENCED, Span(start, start), name, f"an AMD build leaves out all of `{name}`"
    )


def _substitutions(view: View) -> Iterator[Output]:
    """A custom map replaces any piece of text, the longest first. Strings and comments still stay."""
    source, substitutions = view.source, view.profile.substitutions
    if not substitutions:
        return
    pattern = b"|".join(re.escape(old.encode()) for old in sorted(substitutions, key=len, reverse=True))
    headers = Regions(include.span for include in source.includes)
    for found in re.finditer(pattern, source.text):
        start = found.start() + len(found[0]) - len(found[0].lstrip())
        token = source.token_at(start + 1) - 1
        if source.in_comment(start) or (is_string(source.words[token]) and start not in headers):
            continue
        old = found[0].decode()
        new = translated(view.catalog, substitutions[old]) or substitutions[old]
        yield Settled(Span(source.starts[token], found.end()))
        if new != old:
            yield Fix(f"the custom map has `{old}`", (Edit(*found.span(), new.encode()),), typed=False)


def _written(source: Source, name: str) -> Iterator[range]:
    """Where the code spells a name, with any more qualifiers before it."""
    words = Tokens(name.encode()).words[:-1]
    for token in source.find(words[-1]):
        tokens = range(token + 1 - len(words), token + 1)
        if source.run(tokens) == words and is_code(source, token):
            yield tokens


def _calls(view: View) -> Iterator[Output]:
    source = view.source
    for name, expression in view.profile.calls.items():
        for tokens in _written(source, name):
            start = qualified_run(source, tokens[-1]).start
            start -= source.words[start - 1] == b"::"
            is_member = source.words[start - 1] in (b".", b"->")
            is_declared = follows_a_type(source, start) or source.words[start - 1] == b"define"
            if source.words[tokens.stop] == b"(" and not is_member and not is_declared:
                yield from _call(source, name, range(start, tokens.stop), expression)


def _call(source: Source, name: str, callee: range, expression: str) -> Iterator[Output]:
    arguments, closing = source.arguments(callee.stop), source.partner(callee.stop)
    if arguments is None or closing is None:
        return
    pieces = PLACEHOLDER.split(expression if _is_primary(expression) else f"({expression})")
    texts, numbers = [piece.encode() for piece in pieces[::2]], [int(piece) for piece in pieces[1::2]]
    if numbers and numbers[-1] > len(arguments):
        message = f"the profile replaces `{name}` with `{expression}`, but this call has no ${numbers[-1]}"
        yield source.finding(codes.SIGNATURE_DIFFERS, source.span(callee), name, message)
        return
    kept = [arguments[number - 1] for number in numbers]
    for position, argument in enumerate(kept):
        if not _is_primary(display(source.spelling(argument))):
            texts[position] += b"("
            texts[position + 1] = b")" + texts[position + 1]
    ends = [
        source.starts[callee.start],
        *(end for each in kept for end in source.span(each)),
        source.end(closing),
    ]
    edits = tuple(map(Edit, ends[::2], ends[1::2], texts))
    yield Fix(f"the profile replaces calls of `{name}`", edits, typed=False)
    yield source.finding(
        codes.CALL_REPLACED, source.span(callee), name, f"on AMD this call is `{expression}`"
    )


def _is_primary(expression: str) -> bool:
    """Whether it is a name, a literal or a call, and so needs no brackets around it."""
    tokens = Tokens(expression.encode())
    words = [tokens.words[token] for token in tokens.top_level(range(len(tokens.words) - 1))]
    return len(words) == 1 or all(
        is_identifier(word) or word in (b"(", b"[", b"::", b".", b"->") for word in words
    )


def _includes(view: View) -> Iterator[Fix]:
    for include in view.source.includes:
        name = display(include.name)
        twin = view.profile.include_twin(name)
        if twin != name and include.name not in view.setting.project_includes:
            inside = Span(include.span.start + 1, include.span.end - 1)
            yield Fix(f"`{name}` is `{twin}` by the profile", (replace(inside, twin.encode()),))


def _renames(view: View) -> Iterator[Output]:
    """Every token of that spelling changes, so each declaration stays in step with its uses."""
    source = view.source
    for old, new in view.profile.renames.items():
        if old.rpartition("::")[2].encode() not in source.index:
            continue
        reported = set()
        for tokens in _written(source, old):
            span = source.span(tokens)
            if not (why := collision(view, tokens[-1], old, new)):
                yield Fix(f"`{old}` is `{new}` by the profile", (replace(span, new.encode()),), typed=False)
            elif why not in reported:
                reported.add(why)
                yield _collision(source, span, old, new, why)


def _guards(view: View) -> Iterator[Output]:
    source = view.source
    for old, new in view.setting.guards:
        spans = [source.span(token) for token in source.find(old)]
        if new in view.macros.by_name:
            yield _collision(source, spans[0], display(old), display(new), "the project defines that macro")
            continue
        if source.guard:  # `#endif  // NAME`
            ending = re.compile(rb"\b%s\b" % re.escape(old)).finditer(source.text, source.guard.body.end)
            spans += (Span(*found.span()) for found in ending)
        edits = tuple(replace(span, new) for span in spans)
        yield Fix("an include guard follows its file's new name", edits, typed=False)


def _collision(source: Source, span: Span, old: str, new: str, why: str) -> Finding:
    return source.finding(codes.NAME_COLLISION, span, old, f"`{old}` cannot become `{new}`: {why}")


def _pastes(view: View) -> Iterator[Finding]:
    source, renames = view.source, view.profile.renames
    for paste in dict.fromkeys(pastes_in(source, view.macros)) if renames else ():
        if (name := display(joined(paste))) in renames:
            message = f"this pastes `{name}` together, which the profile renames to `{renames[name]}`"
            yield source.finding(codes.PASTED_NAME, source.span(first_argument(paste)), name, message)


def _runtime(view: View) -> Iterator[Fix]:
    words = map(str.encode, view.profile.runtime_words)
    if not view.setting.needs_runtime and any(word in view.source.index for word in words):
        yield Fix("the file has device code", (), (RUNTIME,), typed=False)


PASS = Pass(
    "profile",
    "Applies a profile's renames, include paths, fences and replaced calls",
    run,
    overrules=True,
)
