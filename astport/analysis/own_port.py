"""Works out, across files, how far a project has ported itself, so that the port builds on that.

A shim is a header that includes HIP's runtime and gives it CUDA's names. A unit that reaches one is
compiled as HIP by its authors as it stands, so its conditions already say what they mean on AMD.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from astport.analysis.hip_paths import HipPath
from astport.analysis.requests import macro_name
from astport.analysis.resolver import Resolver
from astport.analysis.scan import Scans
from astport.analysis.units import Unit, follow_includes
from astport.model.closure import reachable
from astport.model.command import Command
from astport.passes.context import Premises
from astport.passes.platforms import TOOLKIT_MACROS
from astport.text.conditions import integer_value

_DEEPEST_CHAIN = 32  # of macros that are defined under tests of one another
_ARCH = b"__CUDA_ARCH__"


class HipSupport(NamedTuple):
    """The HIP support of its own that the port builds on."""

    switches: frozenset[bytes]  # the project's own, which the port turns on
    shims: Mapping[str, HipPath]  # those that the port takes, by file
    idle_shims: frozenset[str]
    commands: frozenset[Command]  # those that reach a shim
    files: frozenset[str]  # the files that only they compile
    is_settled: bool


class _Survey:
    """Which HIP switches and shim headers the project has, derived from its scanned files."""

    def __init__(self, units: Sequence[Unit], scans: Scans, switches: frozenset[bytes]) -> None:
        self.switches = switches  # the project's own, which the port turns on
        self.units = units
        self._scans = scans
        self._ported = set().union(*(unit.reach.ported for unit in units))
        self._entries = defaultdict(list)  # for each header, the HIP paths that include it
        self._shared = {unit.source for unit in units}  # the files that other code reaches too
        for edge in {edge for unit in units for edge in unit.reach.edges}:
            if entry := scans[edge.includer].own_port.includes.get(edge.mention.span.start):
                self._entries[edge.header].append((edge.includer, entry))
            elif not edge.mention.is_for_nvidia:
                self._shared.add(edge.header)
        self.shims = {path: shim for path in self._ported if (shim := scans[path].own_port.shim)}
        self._waiting = {path: self._awaited(path, shim) for path, shim in self.shims.items()}
        # A shim that any include of it waits for may come too late for a name's first use.
        self.idle_shims = {
            path for path, shim in self.shims.items() if self._waiting[path] or not shim.is_taken
        }
        taken = self.shims.keys() - self.idle_shims
        self.hip_units = {unit for unit in units if not taken.isdisjoint(unit.reach.ported)}
        others = (unit for unit in units if unit.command.language == "cuda" and unit not in self.hip_units)
        self.built_as_hip: set[str] = set().union(*(unit.reach.files for unit in self.hip_units))
        if self.built_as_hip:
            self.built_as_hip.difference_update(*(unit.reach.files for unit in others))
        self._from_commands = {macro_name(flag) for flag in set().union(*(u.command.macros for u in units))}

    def open_switches(self) -> frozenset[bytes]:
        """The switches that would turn a shim on, and that neither a command nor the code has set."""
        wanted = set().union(*self._waiting.values())
        return frozenset(wanted - self._from_commands - self._definers(wanted).keys())

    def premises(self) -> dict[str, Premises]:
        scans = self._scans
        amd_macros = self._defined_only_in({path: scans[path].own_port.amd_macros for path in self._ported})
        implied = self.switches | amd_macros.intersection(
            name for path in self._ported for name in scans[path].own_port.implied
        )
        undefined = self._undefined()
        in_hip_builds = {**dict.fromkeys(TOOLKIT_MACROS), **self._arch()}
        found = {}
        for path, scan in scans.items():
            values: dict[bytes, int | None] = dict.fromkeys(undefined & scan.own_port.tested)
            if path in self.built_as_hip:
                values |= {word: value for word, value in in_hip_builds.items() if word in scan.words}
            entries = [] if path in self._shared else self._entries.get(path, [])
            found[path] = Premises(
                tuple(sorted(implied & scan.own_port.tested)),
                tuple(sorted(amd_macros & scan.own_port.tested)),
                tuple(sorted(values.items())),
                is_hip=bool(entries),
                is_taken=any(entry.is_taken for _, entry in entries),
                is_hipcc_idle=self._is_hipcc_idle(path),
            )
        return found

    def _is_hipcc_idle(self, path: str) -> bool:
        """Whether the names that a file defines under hipcc are at most tested along with nvcc's."""
        of_nvcc, of_hipcc = self._scans[path].own_port.vocabularies
        return bool(of_hipcc) and not any(
            (other != path and (of_hipcc & scan.words) - scan.own_port.tested)
            or any(words & of_hipcc and not words & of_nvcc for words in scan.own_port.conditions)
            for other, scan in self._scans.items()
            if not of_hipcc.isdisjoint(scan.words)
        )

    def _awaited(self, path: str, shim: HipPath) -> set[bytes]:
        """The switches that are off, around a shim and around the includes that lead to it."""
        chain = reachable([path], lambda header: (includer for includer, _ in self._entries.get(header, ())))
        places = [shim, *(entry for header in chain for _, entry in self._entries.get(header, ()))]
        return {word for place in places if not place.is_taken for word in place.switches}

    def _undefined(self) -> set[bytes]:
        """Only a finished port is trusted here: elsewhere a build may add such a macro with -D."""
        scans = self._scans
        gone = {
            path: scan.nvidia_macros if path in self._ported else frozenset(scan.macros)
            for path, scan in scans.items()
        }
        trusted = (
            path
            for path, scan in scans.items()
            if path in self.built_as_hip or scan.own_port.detects_compilers or scans.premises[path].values
        )
        return self._defined_only_in(gone).intersection(name for path in trusted for name in gone[path])

    def _arch(self) -> dict[bytes, int | None]:
        """A shim may claim one NVIDIA architecture for every AMD GPU."""
        bodies = {each.body for path in self.shims for each in self._scans[path].macros.get(_ARCH, ())}
        value = integer_value(b" ".join(bodies.pop())) if len(bodies) == 1 else None
        return {_ARCH: value} if value else {}

    def _defined_only_in(self, chosen: dict[str, frozenset[bytes]]) -> set[bytes]:
        """Of the macros chosen in each file, those that nothing else defines. `_X` is the compiler's."""
        counts = Counter(name for names in chosen.values() for name in names if not name.startswith(b"_"))
        definers = self._definers(set(counts) - self._from_commands)
        return {name for name, count in definers.items() if count == counts[name]}

    def _definers(self, names: set[bytes]) -> Counter[bytes]:
        """How many files define each of these macros."""
        return Counter(name for scan in self._scans.values() for name in scan.macros.keys() & names)


def follow_own_port(
    units: Sequence[Unit], resolver: Resolver, scans: Scans, *, may_switch: bool
) -> tuple[list[Unit], HipSupport]:
    """The units with their reach, once each file is scanned under what the others say of its conditions."""
    survey, support = _settle_premises(follow_includes(units, resolver, scans), resolver, scans, frozenset())
    if may_switch and (switches := survey.open_switches()):
        switched, with_switches = _settle_premises(survey.units, resolver, scans, switches)
        if with_switches.commands > support.commands:
            return list(switched.units), with_switches
        survey, support = _settle_premises(switched.units, resolver, scans, frozenset())
    return list(survey.units), support


def _settle_premises(
    units: Sequence[Unit], resolver: Resolver, scans: Scans, switches: frozenset[bytes]
) -> tuple[_Survey, HipSupport]:
    survey, rounds = _Survey(units, scans, switches), 0
    while rounds < _DEEPEST_CHAIN and scans.assume(survey.premises()):
        survey, rounds = _Survey(follow_includes(survey.units, resolver, scans), scans, switches), rounds + 1
    return survey, HipSupport(
        switches,
        {path: shim for path, shim in survey.shims.items() if path not in survey.idle_shims},
        frozenset(survey.idle_shims),
        frozenset(unit.command for unit in survey.hip_units),
        frozenset(survey.built_as_hip),
        is_settled=rounds < _DEEPEST_CHAIN,
    )
