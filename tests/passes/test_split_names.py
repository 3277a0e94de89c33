import pytest

import astport


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "form", ["void f(void* p) { %s(p); }", "#define RELEASE(p) %s(p)", "#if 0\nvoid f() { %s(0); }\n#endif"]
)
def test_a_name_that_a_backslash_splits_is_one_name(tmp_path, form, newline):
    (tmp_path / "a.cu").write_text(form % "cudaFr\\\nee" + "\n", newline=newline)
    plan = astport.plan(tmp_path / "a.cu", out=tmp_path / "out")
    assert not plan.findings
    assert plan.files[0].ported.replace(b"\r", b"").endswith((form % "hipFree" + "\n").encode())
