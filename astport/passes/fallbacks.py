"""Where the branch for the compile command's GPU cannot be ported, sends AMD down an older GPU's branch.

This is the second half of the `guards` pass. It runs last, because it goes by the others' blockers.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from astport.model import Edit, Finding, Fix, Severity, Span, codes, replace, wrap
from astport.semantics.platforms import CUDA_MACROS, under_nvcc, verdicts
from astport.semantics.view import View
from astport.text import Branch, Macro, is_identifier
from astport.text.conditions import Known, value_of

_ON_AMD = b"defined(__HIP_PLATFORM_AMD__)"
_UNPORTABLE = {
    code.name
    for code in (codes.HIP_UNSUPPORTED, codes.INLINE_PTX, codes.ARCH_UNSUPPORTED, codes.DEVICE_LAUNCH)
}
_OLDER_ARCHS = (1000, 900, 890, 860, 800, 750, 700, 610, 600, 530, 500, 350, 300, 200)
_OLDER_VERSIONS = (12060, 12040, 12020, 12000, 11080, 11060, 11040, 11020, 11000, 10010, 10000, 9000, 8000)
_GIVING_UP = tuple(
    b"assert static_assert __trap trap abort exit throw error __builtin_trap __builtin_unreachable".split()
)
_IDLE = (b"printf", b"fprintf", b"puts", b"cout", b"cerr", b"void", b"return", b"pragma", b"warning")
_NO_FUNCTION = frozenset(
    b"if for while switch return sizeof defined int unsigned float double long bool".split()
)


class Fallback(NamedTuple):
    fix: Fix
    finding: Finding
    revived: Span
    abandoned: tuple[Span, ...]  # the branches that AMD no longer takes


def take_fallbacks(view: View, findings: Sequence[Finding]) -> Iterator[Fallback]:
    blockers = [each for each in findings if each.severity is Severity.BLOCKER and each.code in _UNPORTABLE]
    blockers.sort(key=_offset)
    groups = [group for group in view.platforms.groups if blockers and len(group) > 1]
    features = _switchable_features(view) if groups else []
    deciding = {*CUDA_MACROS, *(macro.name for macro in features)}
    settings = [_with_features(view, features, known) for known in _settings(view)] if groups else []
    # Inner groups come later in the text, and go first.
    for group in reversed(groups):
        offset = group[0].directive.span.start
        if (
            view.platforms.tested(group).isdisjoint(deciding)
            or view.platforms.knows_hip(group)
            or offset in view.untaken
        ):
            continue
        chosen, *older = (_taken(view, group, known) for known in settings)
        inside = blockers[_inside(blockers, chosen.body)] if chosen else []
        cause = next((each for each in inside if _offset(each) not in view.untaken), None)
        if cause is None:
            continue
        for branch in filter(None, dict.fromkeys(older)):
            if not blockers[_inside(blockers, branch.body)] and _does_the_work(view, branch):
                yield _switch(view, group, branch, cause)
                del blockers[_inside(blockers, Span(group[0].body.start, group[-1].body.end))]
                break


def _offset(finding: Finding) -> int:
    return finding.span.start


def _inside(ordered: Sequence[Finding], span: Span) -> slice:
    return slice(bisect_left(ordered, span.start, key=_offset), bisect_left(ordered, span.end, key=_offset))


def _settings(view: View) -> Iterator[Known]:
    """The device pass of the compile command, then ever older ones, and last a compiler that is not nvcc."""
    arch, version = 10 * max(view.setting.sms), view.setting.cuda_version
    yield under_nvcc(arch, version)
    yield from (under_nvcc(older, version) for older in _OLDER_ARCHS if older < arch)
    yield from (under_nvcc(arch, older) for older in _OLDER_VERSIONS if older < version)
    yield dict.fromkeys(CUDA_MACROS)


def _switchable_features(view: View) -> list[Macro]:
    """The definitions of macros that stand for a test of the architecture, such as HAS_MMA.

    All that depends on one must switch together, so it may steer nothing but one #if.
    """
    source = view.source
    includes = (each for each in source.includes if each.name in view.setting.project_includes)
    last_include = max((each.span.end for each in includes), default=0)
    by_name = defaultdict(list)
    for macro in source.macros if view.setting.is_unit else ():
        by_name[macro.name].append(macro)
    found = []
    for name, definitions in by_name.items():
        is_tested_once = len(source.find(name)) == len(definitions) + 1
        if is_tested_once and all(
            macro.parameters is None
            and macro.directive.span.start >= last_include
            and _follows_the_target(view, macro)
            for macro in definitions
        ):
            found += definitions
    return found


def _follows_the_target(view: View, macro: Macro) -> bool:
    branch = view.source.branch_at(macro.directive.span.start)
    if branch is None:
        return not CUDA_MACROS.isdisjoint(view.source.run(macro.body))
    return branch.parent is None and not view.platforms.tested(branch.group).isdisjoint(CUDA_MACROS)


def _with_features(view: View, features: Sequence[Macro], known: Known) -> Known:
    source = view.source
    values: dict[bytes, int | None] = dict.fromkeys(macro.name for macro in features)
    for macro in features:
        branch = source.branch_at(macro.directive.span.start)
        if branch is None or _taken(view, branch.group, known) is branch:
            values[macro.name] = value_of(source.run(macro.body), known) or 0
    return {**known, **values}


def _taken(view: View, group: Sequence[Branch], known: Known) -> Branch | None:
    """The first branch that may be taken."""
    outcomes = verdicts(view.source, group, {**view.thresholds, **known})
    return next((branch for branch, taken in outcomes if taken is not False), None)


def _does_the_work(view: View, branch: Branch) -> bool:
    """A branch that is empty, gives up, or only prints and returns a constant is no fallback."""
    source = view.source
    body = source.within(branch.body)
    quitters = {*_GIVING_UP, *view.macros.holding(*_GIVING_UP)}
    statements: list[list[bytes]] = [[]]
    for token in body:
        word = source.words[token]
        if word in (b";", b"#"):
            statements.append([])
        elif is_identifier(word):
            statements[-1].append(word)
    if any(words[:1] == [b"error"] for words in statements):
        return False
    working = [
        words for words in statements if words and quitters.isdisjoint(words[:2]) and not _is_idle(words)
    ]
    gives_up = any(not quitters.isdisjoint(words[:2]) for words in statements)
    # Beside a trap, a bare `return x;` only keeps the compiler quiet.
    working = [words for words in working if not (gives_up and words[0] == b"return")]
    return bool(working) and _runs_on_device(view, branch, body)


def _is_idle(words: Sequence[bytes]) -> bool:
    names = [word for word in words if word != b"std"] or [b"return"]
    if names[0] == b"return":
        return set(names) <= {b"return", b"false", b"true", b"nullptr", b"NULL"}
    if names[0] == b"define":
        return len(names) <= 2
    return (names[0] in _IDLE and (names[0] != b"void" or len(names) == 2)) or b"UNUSED" in names[0].upper()


def _runs_on_device(view: View, branch: Branch, body: range) -> bool:
    """A branch that only the host took may call what the device lacks."""
    source = view.source
    if source.starts[body.start] not in view.device_code:
        return True
    if any(
        _taken(view, branch.group, under_nvcc(arch, version)) is branch
        for arch in _OLDER_ARCHS
        for version in (view.setting.cuda_version, _OLDER_VERSIONS[-1])
    ):
        return True
    called = (
        source.words[token]
        for token in body
        if source.words[token + 1] == b"(" and is_identifier(source.words[token])
    )
    return all(
        word in _NO_FUNCTION
        or word.startswith(b"__builtin_")
        or word.endswith(b"_t")
        or view.catalog.get(word.decode("latin-1"))
        for word in called
    )


def _switch(view: View, group: Sequence[Branch], fallback: Branch, cause: Finding) -> Fallback:
    source = view.source
    edits: list[Edit] = []
    for branch in group[: group.index(fallback) + 1]:
        if branch.directive.keyword != b"else":
            edits += _force(view, branch, taken=branch is fallback)
    line = source.line_of(fallback.directive.span.start)
    reason = f"`{cause.symbol}` cannot be ported, so AMD takes the branch at line {line}"
    finding = source.finding(codes.FALLBACK_TAKEN, cause.span, cause.symbol, reason)
    abandoned = tuple(branch.body for branch in group if branch is not fallback)
    return Fallback(Fix(reason, tuple(edits), pass_name="guards"), finding, fallback.body, abandoned)


def _force(view: View, branch: Branch, *, taken: bool) -> Iterator[Edit]:
    source, directive = view.source, branch.directive
    before = _ON_AMD + b" || " if taken else b"!" + _ON_AMD + b" && "
    if directive.keyword.endswith(b"def"):
        yield replace(
            source.span(directive.tokens[1]), directive.keyword.removesuffix(b"def").removesuffix(b"n")
        )
        before += b"!" * directive.keyword.endswith(b"ndef") + b"defined"
    yield from wrap(source.span(directive.operands), before + b"(", b")")
