import pytest
from support.trees import make_tree, write_database

from astport.inputs import read_database


def links(folder, *steps):
    entries = [{"directory": str(folder), "file": file, "command": line} for file, line in steps]
    return read_database(write_database(folder, entries)).links


def sources(link):
    return [unit.source.name for unit in link.units]


def test_a_call_that_compiles_and_links(tmp_path):
    line = "nvcc -lineinfo a.cu b.cpp -o bin/app -L/usr/local/cuda/lib64 -L ext -lcublas,m --library z"
    [link] = links(tmp_path, ("a.cu", line), ("b.cpp", line))
    assert (link.name, sources(link)) == ("app", ["a.cu", "b.cpp"])
    assert (link.folders, link.libraries) == ((tmp_path / "ext",), ("cublas", "m", "z"))


def test_objects_archives_and_the_device_link(tmp_path):
    make_tree(tmp_path, {"libother.a": ""})
    [link] = links(
        tmp_path,
        ("a.cu", "nvcc -dc a.cu"),
        ("b.cu", "nvcc -dc b.cu -o out/b.o"),
        ("unused.cu", "nvcc -c unused.cu"),
        ("out/b.o", ": && cmake -E rm -f libb.a && /usr/bin/ar qc libb.a out/b.o && ranlib libb.a"),
        ("a.o", "nvcc -dlink a.o libb.a -o device.o"),
        ("a.o", "g++ a.o device.o -L. -lb libother.a /opt/x/libcufft.so.11 -o app"),
    )
    assert (sources(link), link.files, link.libraries) == (
        ["a.cu", "b.cu"],
        (tmp_path / "libother.a",),
        ("cufft",),
    )
    assert link.merges_libraries


def test_cmakes_link_script_beside_the_objects(tmp_path):
    target = "CMakeFiles/lib.dir"
    script = f"/usr/bin/g++ -shared -o libk.so @{target}/objects.rsp -lcudart_static\n"
    make_tree(tmp_path, {f"{target}/link.txt": script, f"{target}/objects.rsp": f'"{target}/a b.cu.o"'})
    [link] = links(tmp_path, ("a b.cu", f"nvcc -c 'a b.cu' -o '{target}/a b.cu.o'"))
    assert (link.name, sources(link), link.is_shared) == ("libk.so", ["a b.cu"], True)


@pytest.mark.parametrize("line", ["g++ a.o fortran.o", "nvcc a.o unlisted.cu", "g++ @missing.rsp", "ld a.o"])
def test_a_link_with_an_unknown_input_is_left_out(tmp_path, line):
    assert links(tmp_path, ("a.cu", "nvcc -c a.cu"), ("a.o", line)) == []
