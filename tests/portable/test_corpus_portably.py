"""Each corpus case in the portable layout: NVIDIA's text stays, and AMD gets what the mirror gets."""

import re
import shutil
from pathlib import Path

import pytest
from corpus.test_corpus import CASES, settings_of
from support.hip import RELEASE, needs_hip
from support.ports import check_unit, entries_of

import astport
from astport.rewriter.merge import apply
from astport.text import Source
from astport.text.variants import without_variants


def as_nvcc_reads(text):
    """`#ifdef X` may have become `#if defined(X)`."""
    spelled = b" ".join(Source(Path(), without_variants(text)).words)
    return re.sub(
        rb"# (el|)if (! )?defined \( (\w+) \)",
        lambda m: b"# %sif%sdef %s" % (m[1], b"n" * bool(m[2]), m[3]),
        spelled,
    )


@needs_hip
@pytest.mark.thorough
@pytest.mark.parametrize(
    "case",
    [case for case in CASES if not re.search(rb"// options:.*(select|skip|profile)", case.read_bytes())],
    ids=lambda case: f"{case.parent.name}/{case.stem}",
)
def test_one_tree_serves_both_vendors(case, tmp_path):
    source = shutil.copytree(case.parent, tmp_path / "tree") / case.name
    settings = settings_of(case) | {"rocm": RELEASE, "launch": "chevron", "dim3": "minimal"}
    mirror = astport.plan(source, out=tmp_path / "mirror", **settings)
    plan = astport.translate(source, layout="portable", force=True, **settings).plan
    assert plan.findings == mirror.findings
    for file in plan.files:
        expected = apply(file.original, [fix for fix in file.fixes if fix.is_neutral])
        assert as_nvcc_reads(file.ported) == as_nvcc_reads(expected)

    assert not astport.translate(source, layout="portable", check=True, **settings).outcome.stale
    if not plan.blockers:
        [entry] = entries_of(plan.out)
        check_unit(entry, ["gfx942"], settings.get("arch", "gfx942"))
