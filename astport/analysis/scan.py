"""A first look at each file, from its tokens alone: what it includes, defines and mentions."""

from __future__ import annotations

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from astport.analysis.pool import Failure
from astport.analysis.resolver import Mention
from astport.analysis.session import Session
from astport.model import Edit, Span, display
from astport.model.stamps import key_of
from astport.semantics.declarators import declares, extent_of, kernels, namespace_aliases
from astport.semantics.overloads import runtime_status_overloads
from astport.semantics.own_port import OwnPort, read_own_port
from astport.semantics.pastes import may_paste_cuda
from astport.semantics.platforms import CUDA_MACROS, Platforms
from astport.semantics.setting import NO_PREMISES, Definition, Identity, Premises
from astport.semantics.warp_width import HIP_SYNC_BUILTINS, native_evidence
from astport.target.catalog import Kind, Status, Symbol
from astport.text import Source, is_identifier
from astport.text.chevrons import find_chevrons
from astport.text.directives import read_include
from astport.text.respelling import respellings
from astport.text.vectors import short_lists

LARGEST_FILE = 8 << 20


class Scan(NamedTuple):
    steps: tuple[Mention | bytes, ...] = ()
    words: frozenset[bytes] = frozenset()
    sites: tuple[int, ...] = ()  # the offsets of watched names, launches and includes
    respellings: tuple[Edit, ...] = ()
    macros: dict[bytes, tuple[Definition, ...]] = {}  # noqa: RUF012 (never changed)
    macros_with_sites: frozenset[bytes] = frozenset()
    namespace_aliases: dict[bytes, bytes] = {}  # noqa: RUF012
    declared: frozenset[bytes] = frozenset()  # catalogued names that it seems to declare at global scope
    supplied_on_amd: frozenset[bytes] = frozenset()
    pasters: frozenset[bytes] = frozenset()  # the macros that may paste CUDA names together
    kernels: frozenset[tuple[bytes, bytes]] = frozenset()
    nvidia_macros: frozenset[bytes] = frozenset()  # it defines these only where AMD does not go
    guard: bytes = b""
    has_cuda: bool = False
    assumes_native_warp: bool = False
    own_port: OwnPort = OwnPort()
    runtime_overloads: frozenset[Identity] = frozenset()
    failure: str = ""


class Scans(dict[str, Scan]):
    """The scan of each file by path. `fetch` fills it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.premises: defaultdict[str, Premises] = defaultdict(Premises)  # under which each was made

    def assume(self, premises: Mapping[str, Premises]) -> bool:
        """Scans the files whose premises are new, and tells whether there were any."""
        changed = [path for path, each in premises.items() if each != self.premises[path]]
        self.premises.update(premises)
        self.fetch(changed)
        return bool(changed)

    def fetch(self, paths: Iterable[str]) -> None:
        session = self._session
        for path in paths:
            text = session.snapshot.read(path)
            key = key_of("scan", session.analysis_key, session.snapshot.digest(path), self.premises[path])
            if text is None or session.profile.is_fenced(path):
                self[path] = Scan()
            elif text.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
                self[path] = Scan(
                    has_cuda=True, failure="it is UTF-16, which clang does not read. Save it as UTF-8"
                )
            elif len(text) > LARGEST_FILE:
                has_cuda = b"cuda" in text or b"__global__" in text
                self[path] = Scan(has_cuda=has_cuda, failure=f"it is larger than {LARGEST_FILE >> 20} MiB")
            elif known := session.cache.load(key):
                self[path] = known
            else:
                _ = session.watched  # loaded once, before the workers are forked
                done = partial(self._keep, path, key)
                session.pool.submit(scan, text, self.premises[path], weight=len(text), done=done)
        session.pool.finish()

    def _keep(self, path: str, key: str, result: Scan | Failure) -> None:
        if isinstance(result, Failure):
            self[path] = Scan(has_cuda=True, failure=result.reason)
        else:
            self[path] = result
            self._session.cache.store(key, result)


def scan(session: Session, text: bytes, premises: Premises = NO_PREMISES) -> Scan:
    source = Source(Path(), text)
    catalog = session.target.catalog
    platforms = Platforms(source, session.target, premises)
    watched = source.index.keys() & session.watched
    launches = [chevrons.opening for chevrons in find_chevrons(source)]
    steps = tuple(_steps(source, platforms))
    sites = {*source.find(*watched), *launches, *source.find(b"##"), *short_lists(source)}
    nested_includes = [step.span.start for step in steps if isinstance(step, Mention) and step.is_nested]
    macros = _definitions(source)
    symbols = {word: symbol for word in watched if (symbol := catalog.get(word.decode()))}
    declarations = list(_global_declarations(source, symbols))
    own_port = read_own_port(platforms, catalog)
    for_amd_too = (macro for macro in source.macros if not platforms.nvidia_only(macro.directive.span.start))
    pasters = (name for name, group in macros.items() if any(may_paste_cuda(each, catalog) for each in group))
    return Scan(
        steps=steps,
        words=frozenset(filter(is_identifier, source.index)),
        sites=tuple(sorted([*(source.starts[token] for token in sites), *nested_includes])),
        respellings=respellings(source),
        macros=macros,
        macros_with_sites=frozenset(
            macro.name for macro in source.macros if not sites.isdisjoint(macro.body)
        ),
        namespace_aliases=namespace_aliases(source),
        declared=frozenset(source.words[token] for token in declarations),
        supplied_on_amd=frozenset(_supplied_on_amd(platforms, declarations, own_port)),
        pasters=frozenset(pasters),
        kernels=frozenset(kernels(source)),
        nvidia_macros=frozenset(macros).difference(macro.name for macro in for_amd_too),
        guard=source.macros[0].name if source.guard and source.macros else b"",
        has_cuda=bool(launches) or _names_cuda(session, source, symbols.values()),
        assumes_native_warp=native_evidence(platforms) is not None,
        own_port=own_port,
        runtime_overloads=runtime_status_overloads(source, catalog),
    )


def _definitions(source: Source) -> dict[bytes, tuple[Definition, ...]]:
    by_name = defaultdict(list)
    for macro in source.macros:
        by_name[macro.name].append(Definition.of(source, macro))
    return {name: tuple(definitions) for name, definitions in by_name.items()}


def _global_declarations(source: Source, symbols: Mapping[bytes, Symbol]) -> Iterator[int]:
    for word, symbol in symbols.items():
        for token in source.index[word]:
            is_macro = source.words[token - 1] == b"define"
            if is_macro or (declares(source, token, symbol.kind) and not extent_of(source, token)):
                yield token


def _supplied_on_amd(platforms: Platforms, declarations: Iterable[int], own_port: OwnPort) -> Iterator[bytes]:
    """The CUDA names that the file's HIP paths define, or make ROCm declare."""
    source = platforms.source
    yield from (source.words[token] for token in declarations if platforms.taken_on_amd(source.starts[token]))
    for macro in source.macros:
        if macro.name in CUDA_MACROS and platforms.taken_on_amd(macro.directive.span.start):
            yield macro.name
        elif macro.name == b"HIP_ENABLE_WARP_SYNC_BUILTINS" and own_port.shim and own_port.shim.is_taken:
            yield from HIP_SYNC_BUILTINS


def _names_cuda(session: Session, source: Source, symbols: Iterable[Symbol]) -> bool:
    return (
        not session.profile.old_names.isdisjoint(source.index)
        or not CUDA_MACROS.isdisjoint(source.index)
        or any(each.status is not Status.SAME and each.kind is not Kind.NAMESPACE for each in symbols)
        or any(session.target.catalog.header(display(include.name)) for include in source.includes)
    )


def _steps(source: Source, platforms: Platforms) -> Iterator[Mention | bytes]:
    for directive in source.directives:
        if directive.keyword in (b"define", b"undef") and directive.operands:
            if not platforms.windows_only(directive.span.start):
                yield source.words[directive.operands.start]
        elif directive.keyword in (b"include", b"include_next") and directive.operands:
            include = read_include(source, directive)
            span = include.span if include else Span(*source.span(directive.operands))
            yield Mention(
                include.name if include else b"",
                bool(include and include.angled),
                span,
                is_conditional=not platforms.taken_on_nvidia(span.start),
                is_nested=source.scope_at(directive.tokens.start) is not None,
                is_for_nvidia=platforms.nvidia_only(span.start),
                is_next=directive.keyword == b"include_next",
            )
