"""Tells whether giving one of the project's names a new spelling would change what some code means."""

from __future__ import annotations

from astport.model import display
from astport.semantics.declarators import declares, extent_of
from astport.semantics.view import View
from astport.target.catalog import Kind
from astport.text.facts import Declaration


def collision(view: View, token: int, old: str, new: str) -> str:
    """Why this use of `old` cannot be spelled `new`; empty if it can."""
    rivals = view.profile.rivals[old.encode()]
    for word in sorted(rivals & view.source.index.keys()):
        if _is_hidden_by_a_local(view, token, word):
            return f"`{display(word)}` is declared in this scope"
    places = _places(view, old)
    if places and view.catalog.is_hip_name(new):
        return "that is one of ROCm's names"
    for rival in map(display, sorted(rivals)):
        for scope, is_global in _places(view, rival):
            if any(_meet(view, rival, (scope, is_global), place) for place in places):
                return f"the project also declares `{scope and scope + '::'}{rival}`"
    return ""


def _places(view: View, name: str) -> list[tuple[str, bool]]:
    """Each scope in which the project declares a name, and whether that is a namespace."""
    declared = ((*each.rpartition("::"), is_global) for each, is_global in view.setting.declared)
    return [(scope, is_global) for scope, _, last, is_global in declared if last == name]


def _meet(view: View, rival: str, theirs: tuple[str, bool], ours: tuple[str, bool]) -> bool:
    """Whether two declarations would be one, or one would hide the other."""
    if theirs == ours or (theirs == ("", True) and rival.encode() in view.macros.by_name):
        return True
    (outer, is_namespace), (inner, _) = sorted((theirs, ours))
    return is_namespace and theirs[1] == ours[1] and f"{inner}::".startswith(f"{outer}::" if outer else "")


def _is_hidden_by_a_local(view: View, token: int, rival: bytes) -> bool:
    is_qualified = view.source.words[token - 1] in (b".", b"->", b"::")
    return not is_qualified and any(token in extent for extent in own_extents(view, rival))


def own_extents(view: View, word: bytes) -> list[range]:
    """The runs of tokens in which a local or a member of this file has this name."""
    source = view.source
    declarations = (
        token
        for token in source.find(word)
        if view.facts.at(Declaration, source.starts[token])
        or declares(source, token, Kind.VARIABLE)
        or declares(source, token, Kind.FUNCTION)
    )
    own = (token for token in declarations if not view.platforms.amd_only(source.starts[token]))
    return [extent for token in own if (extent := extent_of(source, token))]
