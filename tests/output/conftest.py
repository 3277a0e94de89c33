import pytest
from support.trees import make_tree


@pytest.fixture
def root(tmp_path):
    files = {
        "a.cu": b"// caf\xe9\r\ncudaOne();\r\n\r\nmiddle();\r\n\r\ncudaTwo();",
        "a.h": "cudaStream_t s;\n",
        "src/b.cu": '#include "warp.h"\ncudaFree(p);\n',
    }
    return make_tree(tmp_path / "my project", files)
