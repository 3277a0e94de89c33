"""Reports what has a twin in name, but cannot work on the target."""

from __future__ import annotations

from collections.abc import Iterator

from astport.model import Finding, codes, display
from astport.passes.base import Pass
from astport.semantics.view import View
from astport.target.catalog import Kind, Status

# AMD's Instinct MI300 and later have no image instructions.
_WITHOUT_TEXTURES = ("gfx94", "gfx95")


def run(view: View) -> Iterator[Finding]:
    source, arch = view.source, view.options.arch
    for site in view.launches:
        if view.is_device_only(source.starts[site.chevrons.opening]):
            kernel = display(source.spelling(site.chevrons.callee))
            span = source.span(range(site.chevrons.callee.start, site.chevrons.closing + 3))
            yield source.finding(
                codes.DEVICE_LAUNCH, span, "<<<>>>", f"`{kernel}` is launched from device code"
            )
    for use in view.uses:
        symbol, span = use.symbol, source.span(use.token)
        if symbol.status is Status.UNSUPPORTED:
            continue
        calls_the_host = _is_host_api(symbol.name, symbol.kind) and view.is_device_only(span.start)
        if symbol.feature == "texture" and arch.startswith(_WITHOUT_TEXTURES):
            message = f"`{symbol.name}` needs texture hardware, which {arch} lacks"
            yield source.finding(codes.ARCH_UNSUPPORTED, span, symbol.name, message)
        elif symbol.feature == "device-launch" or calls_the_host:
            message = f"device code calls `{symbol.name}`, which HIP has only on the host"
            yield source.finding(codes.DEVICE_LAUNCH, span, symbol.name, message)


def _is_host_api(name: str, kind: Kind) -> bool:
    return kind is Kind.FUNCTION and name.startswith(("cuda", "cublas")) and "::" not in name


PASS = Pass("features", "Reports features that the target GPU lacks", run)
