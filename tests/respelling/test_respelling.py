"""How a program spells its own names, its types and its calls must not matter to its port."""

from random import Random

import pytest
from corpus.test_corpus import CASES, port_of, settings_of
from respelling.comparison import expected_in, found_in
from respelling.mutant import SEED, mutant_of, name_of
from support.hip import compile_hip, needs_hip, simulate

import astport

# A port that leaves out some passes need not compile.
WHOLE = [case for case in CASES if not {"select", "skip"} & set(settings_of(case))]
RUNNABLE = [case for case in WHOLE if b'"PASS"' in case.read_bytes()]
SAMPLE = [case for case in WHOLE if case not in RUNNABLE and Random(f"{SEED} {case.name}").random() < 0.25]


@pytest.mark.parametrize("case", CASES, ids=name_of)
def test_findings_are_the_same(case, tmp_path):
    mutant = mutant_of(case)
    source = mutant.write(tmp_path / "cuda")
    before = astport.plan(case, out=tmp_path / "hip", **settings_of(case)).findings
    after = astport.plan(source, out=tmp_path / "hip", **settings_of(case)).findings
    found = found_in(mutant, after)
    assert found == expected_in(mutant, before, found), f"seed {SEED}: {source}"


@needs_hip
@pytest.mark.thorough
@pytest.mark.parametrize("case", RUNNABLE, ids=name_of)
def test_port_passes_unless_the_case_is_blocked(case, tmp_path):
    if port := port_of_mutant(case, tmp_path):
        assert "PASS" in simulate(port, "-std=c++17", *flags_of(case), arch="gfx942").split()


@needs_hip
@pytest.mark.thorough
@pytest.mark.parametrize("case", SAMPLE, ids=name_of)
def test_port_compiles_unless_the_case_is_blocked(case, tmp_path):
    if port := port_of_mutant(case, tmp_path):
        compile_hip(port, *flags_of(case), arch=settings_of(case).get("arch", "gfx942"), syntax_only=True)


def port_of_mutant(case, folder):
    """Returns the path of the mutant's port, or None if the case itself has a blocker."""
    settings = {"out": folder / "hip", **settings_of(case)}
    if astport.plan(case, **settings).blockers:
        return None
    source = mutant_of(case).write(folder / "cuda")
    result = astport.translate(source, **settings)
    assert not result.blockers, f"seed {SEED}: {source}"
    return port_of(result.plan, source).output


def flags_of(case):
    """A port's command raises a standard that is too old for ROCm."""
    flags = settings_of(case).get("flags", [])
    return [flag for flag in flags if flag.startswith(("-D", "-std=c++2"))]
