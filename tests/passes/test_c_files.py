"""C cannot use what the compat headers keep in a namespace."""

import astport


def test_a_twin_for_cxx_alone_is_a_blocker(tmp_path):
    source = tmp_path / "main.c"
    source.write_text("#include <cuda_runtime_api.h>\nint share = cudaSharedmemCarveoutMaxShared;\n")
    plan = astport.plan(source, out=tmp_path / "out")
    assert [(each.code, each.symbol) for each in plan.findings] == [
        ("HIP_UNSUPPORTED", "cudaSharedmemCarveoutMaxShared")
    ]
