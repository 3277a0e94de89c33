"""One file as a pass sees it."""

from __future__ import annotations

from functools import cached_property

from astport.model import Span
from astport.semantics.launches import LaunchSite, Operand, operands, read_launch
from astport.semantics.macros import Macros
from astport.semantics.platforms import CUDA_MACROS, Platforms
from astport.semantics.setting import Setting, Target
from astport.semantics.uses import Use, UseFinder
from astport.text import Source
from astport.text.chevrons import find_chevrons
from astport.text.conditions import Known, integer_value
from astport.text.facts import Call, Facts
from astport.text.regions import Regions

_COMPARISONS = (b"<", b"<=", b">", b">=", b"==", b"!=")


class View:
    def __init__(self, source: Source, facts: Facts, setting: Setting, target: Target) -> None:
        self.source = source
        self.facts = facts
        self.setting = setting
        self.target = target
        self.options = target.options
        self.catalog = target.catalog
        self.profile = target.profile
        self.is_fenced = target.profile.is_fenced(str(source.path))
        self.macros = Macros(setting.macros)
        self.platforms = Platforms(source, target, setting.premises)

    @cached_property
    def uses(self) -> list[Use]:
        """Each use of a catalogued name that needs work, in order."""
        return UseFinder(self.source, self.facts, self.setting, self.catalog, self.macros).uses()

    @cached_property
    def use_at(self) -> dict[int, Use]:
        return {use.token: use for use in self.uses}

    @cached_property
    def launches(self) -> list[LaunchSite]:
        return [
            read_launch(self.source, each, self.facts, self.macros) for each in find_chevrons(self.source)
        ]

    @cached_property
    def rewritten_launches(self) -> list[LaunchSite]:
        """The others stay exactly as they are written."""
        if self.options.launch == "chevron":
            return []
        return [
            site
            for site in self.launches
            if site.fits_macro and not self.platforms.amd_only(self.source.starts[site.chevrons.opening])
        ]

    def call_arguments(self, name: int) -> tuple[Operand, ...] | None:
        """The arguments of a call of the toolkit function at this token. None if it is not called."""
        source = self.source
        opening = name + 1
        if source.words[opening] == b"<":
            opening = (source.closing_angle(opening) or opening) + 1
        closing = source.closing_parenthesis(opening)
        if closing is None:
            return None
        parses = [call.arguments for call in self.facts.at(Call, source.starts[name])]
        return operands(source, range(opening + 1, closing), parses, self.macros)

    @cached_property
    def device_code(self) -> Regions:
        """The bodies of kernels and of __device__ functions, __host__ ones among them."""
        return self._bodies(b"__global__", b"__device__")

    @cached_property
    def host_device_code(self) -> Regions:
        """The bodies of functions that are marked __host__."""
        return self._bodies(b"__host__")

    def is_device_only(self, offset: int) -> bool:
        return offset in self.device_code and offset not in self.host_device_code

    def _bodies(self, *qualifiers: bytes) -> Regions:
        source = self.source
        markers = self.macros.holding(*qualifiers) - self.macros.holding(b"{")
        spans = []
        for token in source.find(*qualifiers, *markers):
            directive = source.directive_at(token)
            limit = directive.tokens.stop if directive else len(source.words) - 1
            while token < limit and source.words[token] not in (b"{", b";", b"}", b"="):
                token = source.across(token, b"(") + 1
                token += source.words[token - 1] == b"operator"
            if token < limit and source.words[token] == b"{" and (closing := source.partner(token)):
                spans.append(Span(source.starts[token], source.end(closing)))
        return Regions(spans)

    @cached_property
    def thresholds(self) -> Known:
        """The project's names for architectures and versions, as in `__CUDA_ARCH__ >= AMPERE`."""
        source, found = self.source, {}
        for token in source.find(*CUDA_MACROS):
            operator, name = (*source.words[token + 1 : token + 3], b"", b"")[:2]
            definitions = self.macros.by_name.get(name, ()) if operator in _COMPARISONS else ()
            values = {integer_value(b"".join(each.body).strip(b"()")) for each in definitions}
            if len(values) == 1 and None not in values:
                found[name] = values.pop()
        return found

    @cached_property
    def untaken(self) -> Regions:
        """The branches that the port cannot take, given the compile commands' architectures."""
        setting = self.setting
        return self.platforms.untaken(
            setting.sms,
            setting.cuda_version,
            setting.undefined_on_amd,
            self.thresholds,
            always_cuda=setting.languages == ("cuda",),
        )
