import pytest
from support.trees import make_tree, snapshot

import astport

SOURCE = "void f(void* p) { cudaFree(p); CALL; }\n"


@pytest.fixture
def source(tmp_path):
    return make_tree(tmp_path, {"src/a.cu": SOURCE}) / "src/a.cu"


def test_plan_and_audit_write_nothing_and_print_nothing(source, tmp_path, capfd):
    stages = []
    plan = astport.plan(str(source), flags=["-DCALL"], progress=lambda *step: stages.append(step))
    audit = astport.audit([source], flags=["-DCALL"])
    assert isinstance(plan, astport.Plan)
    assert b"hipFree(p)" in plan.files[0].ported
    assert stages
    assert (audit.blockers, audit.usage) == ((), (1, 1))
    assert snapshot(tmp_path) == {"src/a.cu": SOURCE.encode()}
    assert capfd.readouterr() == ("", "")


def test_translate_returns_its_outcome_and_its_blockers(source, tmp_path):
    result = astport.translate(source, out=tmp_path / "hip")
    assert tmp_path / "hip/a.hip" in result.outcome.written
    assert (result.ok, result.blockers[0].code) == (False, "PARSE_ERROR")
    assert not astport.translate(source, out=tmp_path / "hip", check=True).outcome.stale


@pytest.mark.parametrize("mistake", [{"layout": "flat"}, {"lauch": "ggl"}, {"flags": "-DCALL"}])
def test_mistakes_raise(source, mistake):
    with pytest.raises(astport.InputError, match=next(iter(mistake))):
        astport.plan(source, **mistake)


def test_every_public_name_loads():
    assert [getattr(astport, name).__name__ for name in astport.__all__] == astport.__all__
    assert not hasattr(astport, "nothing")
