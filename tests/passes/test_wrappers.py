"""An integer is followed to a handle in host code too, whose templates are not instantiated otherwise."""

from support.trees import make_tree

import astport

WRAPPER = "#pragma once\ntemplate <class F, class... A> void checked(F f, A... given) { f(given...); }\n"
CALLER = '#include <cuda.h>\n#include "checked.h"\nvoid %s(CUdeviceptr at) { checked(cuMemFree, at + 1); }\n'


def test_each_unit_that_shares_a_wrapper_gets_its_cast(tmp_path):
    make_tree(tmp_path / "src", {"checked.h": WRAPPER, "a.cpp": CALLER % "a", "b.cpp": CALLER % "b"})
    plan = astport.plan(tmp_path / "src", out=tmp_path / "port")
    units = [file.ported for file in plan.files if file.is_unit]
    assert [b"checked(hipFree, reinterpret_cast<hipDeviceptr_t>(" in each for each in units] == [True, True]
    assert not plan.findings
