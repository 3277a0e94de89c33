"""The HIP compiler, and not the catalog's builder, is asked whether each twin exists."""

import re

from support.hip import COMPAT, ROCM, ROOT, compile_hip, needs_hip

from astport.target.catalog import Catalog, Kind, Status
from astport.target.rocm import default_version
from scripts.catalog.amd import read_tables
from scripts.catalog.support import support_page

CATALOG = Catalog.load(default_version())


def probe(number, symbol):
    """Text that compiles only if the twin is declared."""
    twin, scope = symbol.hip_name, symbol.hip_name.rpartition("::")[0]
    if symbol.kind is Kind.NAMESPACE:
        return f"namespace probe{number} = {twin};"
    if scope.startswith("hipcub::Device"):
        return f"struct probe{number} : {scope} {{ using {twin}; }};"
    using = f"namespace probe{number} {{ using ::{twin}; }}"
    return using if scope else f"#ifndef {twin}\n{using}\n#endif"


def compile_probes(tmp_path, headers, symbols, *flags):
    lines = [f"#include <{header}>" for header in dict.fromkeys(["hip/hip_runtime.h", *headers])]
    named = [symbol for symbol in symbols if symbol.kind not in (Kind.HEADER, Kind.FIELD)]
    source = tmp_path / "probes.hip"
    source.write_text("\n".join([*lines, *map(probe, range(len(named)), named), ""]))
    compile_hip(source, "--cuda-device-only", "-w", f"-I{COMPAT}", *flags, syntax_only=True)
    return len(named)


def from_rocm(symbols):
    return [symbol for symbol in symbols if symbol.hip_name and "astport" not in symbol.hip_name.lower()]


def headers_of(catalog, symbols):
    homes = (catalog.header(symbol.declared_in or symbol.name) for symbol in symbols)
    twins = [
        home.hip_name
        for home in homes
        if home and home.hip_name and not re.search(r"\*|/detail/", home.hip_name)
    ]
    extras = " ".join(filter(None, (each for symbol in symbols for each in (symbol.header, symbol.compat))))
    return [*twins, *extras.split()]


@needs_hip
def test_each_twin_is_declared(tmp_path):
    symbols = from_rocm(CATALOG)
    assert compile_probes(tmp_path, headers_of(CATALOG, symbols), symbols) > 6000


@needs_hip
def test_each_roc_twin_is_declared(tmp_path):
    roc = Catalog.load(default_version(), "roc")
    symbols = [symbol for symbol in from_rocm(roc) if symbol.hip_name.lower().startswith("rocblas")]
    symbols += [symbol for symbol in from_rocm(roc) if symbol.library in ("cusparse", "curand")]
    assert compile_probes(tmp_path, headers_of(roc, symbols), symbols) > 1000


@needs_hip
def test_hipify_perls_names_are_translated():
    words = set()
    for header in (ROCM / "include").rglob("*.h*"):
        if "precomputed" not in header.name:
            words.update(re.findall(rb"[A-Za-z_]\w+", header.read_bytes()))
    pairs = read_tables(ROCM / "bin" / "hipify-perl").hip
    names = [name for name, twin in pairs.items() if name != twin and twin.encode() in words]
    names = [name for name in names if "cudnn" not in name.lower()]
    missed = [name for name in names if not (CATALOG.get(name) and CATALOG.get(name).hip_name)]
    assert len(names) > 4300 and len(missed) <= len(names) // 100, missed


def test_each_compat_header_exists():
    for symbol in CATALOG:
        assert (symbol.status is Status.COMPAT) == bool(symbol.compat), symbol.name
        assert not symbol.compat or (COMPAT / symbol.compat).is_file(), symbol.name


def test_the_support_page_is_current():
    page = (ROOT / "docs" / "support.md").read_text(encoding="utf-8")
    assert page == support_page(Catalog.load()), "run: python -m scripts.catalog.support"
