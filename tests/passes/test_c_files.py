"""C cannot use what the compat headers keep in a namespace."""

import astport


def test_a_twin_for_cxx_alone_is_a_blocker(tmp_path):
    source = tmp_path / "main.c"
    source.write_text("#include <cuda_runtime_api.h>\nint share = cudaSharedmemCarveoutMaxShared;\n")
    plan = astport.plan(source, out=tmp_path / "out")
    assert [(each.code, each.symbol) for each in plan.findings] == [
        ("HIP_UNSUPPORTED", "cudaSharedmemCarveoutMaxShared")
    ]


def test_feature_test_macros_stay_ahead_of_added_headers(tmp_path):
    settings = "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n#define _FILE_OFFSET_BITS 64\n"
    source = tmp_path / "main.c"
    source.write_text(
        f"{settings}#if 1\n#include <cuda_runtime_api.h>\n#endif\n"
        "int major_of(struct cudaDeviceProp* device) { return device->major; }\n"
    )
    [file] = astport.plan(source, out=tmp_path / "out").files
    assert file.ported.startswith(settings.encode() + b'#include "astport_compat/')
