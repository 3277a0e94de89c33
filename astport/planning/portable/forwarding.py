"""Which headers the compat folder stands in for on HIP's include path, and what each of them includes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from astport.analysis.units import Unit
from astport.model import display
from astport.model.plan import RUNTIME
from astport.planning.compat_bundle import installed_headers
from astport.target.behaviour import BEHAVIOUR
from astport.target.catalog import Catalog, Status

_ROCM_HEADER = re.compile(BEHAVIOUR["portable"]["rocm-headers"])
# The macro that each language defines, from the widest language to the narrowest.
_CONDITIONS = {"c": "", "c++": "__cplusplus", "cuda": "__HIPCC__"}

# By forwarder, and under None for the header of names: each header, with the macro that it is included under.
Placement = defaultdict[str | None, dict[str, str]]


class User(NamedTuple):
    """A file that needs a header, in one of its units."""

    language: str
    of_file: frozenset[str]  # the headers from outside the project that the file includes, at any depth
    of_unit: frozenset[str]


def outside_names(unit: Unit) -> frozenset[str]:
    return frozenset(display(mention.name) for mention, _ in unit.reach.outside if not mention.is_for_nvidia)


def forwarders_of(catalog: Catalog, names: Iterable[str]) -> dict[str, str]:
    """The toolkit's and ROCm's headers among these, each with the header that it leads to."""
    return {name: target for name in sorted(names) if (target := _target_of(catalog, name))}


def wrappers_of(catalog: Catalog, names: Iterable[str]) -> dict[str, str]:
    """ROCm's own headers among these."""
    return {name: target for name, target in forwarders_of(catalog, names).items() if target == f"<{name}>"}


def place(users: Mapping[str, Collection[User]], forwarders: Mapping[str, str]) -> Placement:
    """A header that builds on a library goes with that library's, so that other units need not compile it."""
    placed: Placement = defaultdict(dict)
    libraries = {name: _libraries_of(target) for name, target in forwarders.items()}
    for need, its_users in users.items():
        own, languages = _libraries_of(need), {user.language for user in its_users}
        names = [
            name for name, target in forwarders.items() if need == target != RUNTIME or own & libraries[name]
        ]
        # A helper for halves may serve floats too, in a file that comes ahead of its unit's cuda_fp16.h.
        is_core = all(library.startswith("hip/") for library in own) and need not in forwarders.values()
        included = (user.of_file if is_core else user.of_unit for user in its_users)
        for name in names if not any(each.isdisjoint(names) for each in included) else [None]:
            placed[name][need] = next(
                macro for language, macro in _CONDITIONS.items() if language in languages
            )
    return placed


def seen_in(language: str, needs: Mapping[str, str]) -> set[str]:
    """Those of the placed headers that a unit of this language includes."""
    macros = list(_CONDITIONS.values())
    return {
        need for need, macro in needs.items() if macros.index(macro) <= macros.index(_CONDITIONS[language])
    }


def _target_of(catalog: Catalog, name: str) -> str | None:
    symbol = catalog.header(name)
    if ".." in name.split("/") or (symbol and symbol.status is Status.UNSUPPORTED):
        return None
    if symbol is None:
        return f"<{name}>" if _ROCM_HEADER.fullmatch(name) else None
    return symbol.compat or (f"<{symbol.hip_name}>" if symbol.hip_name else RUNTIME)


def _libraries_of(need: str) -> set[str]:
    """The libraries whose headers this one includes, by their folders. Each of HIP's types counts as one."""
    headers = (name for name in installed_headers([need]) if _ROCM_HEADER.fullmatch(name))
    libraries = {name if name.startswith("hip/") else name.partition("/")[0] for name in headers}
    return libraries.difference(BEHAVIOUR["portable"]["runtime-headers"])
