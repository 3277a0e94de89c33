"""Times astport beside hipify-perl on NVIDIA's samples, and on inputs ten times as large.

    scripts/benchmark.py SAMPLES [ratios] [commands] [scale]

SAMPLES is a folder of samples with a compile_commands.json each, and $ROCM_PATH/bin holds hipify-perl.
Run it on an idle machine. It exits 1 if a ratio or a limit is missed.
"""

from __future__ import annotations

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ASTPORT = [sys.executable, "-m", "astport"]
MOST_MEGABYTES = 1500
SMALL_FILE = """#include <cstdio>
#include <vector>
__global__ void fill(float* out, size_t n) { if (threadIdx.x < n) out[threadIdx.x] = %d; }
int main() { float* out; int n = 64; cudaMalloc(&out, 256); fill<<<1, n>>>(out, n); }
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process


class Bench:
    def __init__(self, samples: Path, work: Path) -> None:
        self.work = work
        self.missed = False
        self.samples = Path(shutil.copytree(samples, work / "samples"))
        entries = [
            {**entry, "directory": str(database.parent)}
            for database in sorted(self.samples.rglob("compile_commands.json"))
            for entry in json.loads(database.read_text())
        ]
        self.entries = entries
        self.database = self.samples / "all.json"
        self.database.write_text(json.dumps(entries))

    def run(self, *commands: list[str | Path]) -> Cost:
        """Runs the commands side by side."""
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.work / "cache")}
        # Bytecode is cached, as it is in an installed package.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        environment["PYTHONPYCACHEPREFIX"] = str(self.work / "bytecode")
        quiet = subprocess.DEVNULL
        start = time.perf_counter()
        runs = [
            subprocess.Popen(each, cwd=self.work, env=environment, stdout=quiet, stderr=quiet)
            for each in commands
        ]
        ends = [os.wait4(each.pid, 0) for each in runs]
        seconds = time.perf_counter() - start
        if any(os.waitstatus_to_exitcode(status) not in (0, 1) for _, status, _ in ends):
            sys.exit(f"failed: {commands[0][:5]}")
        return Cost(seconds, max(usage.ru_maxrss for _, _, usage in ends) / 1024)

    def astport(self, *arguments: str | Path) -> Cost:
        return self.run([*ASTPORT, *arguments])

    def cold(self, source: Path) -> Cost:
        for folder in ("cache", "hip-port"):
            shutil.rmtree(self.work / folder, ignore_errors=True)
        return self.astport("translate", source)

    def hipify_perl(self, files: list[Path]) -> Cost:
        copies = self.work / "perl"
        shutil.rmtree(copies, ignore_errors=True)
        copies.mkdir()
        names = [shutil.copy(file, copies / f"{number}{file.suffix}") for number, file in enumerate(files)]
        script = Path(os.environ["ROCM_PATH"], "bin/hipify-perl")
        return self.run(
            *(["perl", script, "-inplace", "-quiet-warnings", *names[half::2]] for half in (0, 1))
        )

    def show(self, name: str, cost: Cost, limit: float | None = None, baseline: Cost | None = None) -> None:
        figure = cost.seconds / baseline.seconds if baseline else cost.seconds
        unit = "x" if baseline else " s"
        holds = (limit is None or figure <= limit) and cost.megabytes <= MOST_MEGABYTES
        self.missed |= not holds
        ratio = f"{figure:5.2f}x" if baseline else ""
        verdict = "" if limit is None else f"limit {limit}{unit}"
        verdict += "" if holds else "  MISSED"
        print(f"{name:<36}{cost.seconds:7.2f} s {cost.megabytes:5.0f} MB {ratio:>7}  {verdict}")


def median(measure: Callable[[int], Cost], runs: int) -> Cost:
    costs = [measure(run) for run in range(runs)]
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def ratios(bench: Bench) -> None:
    import astport

    files = [file.source for file in astport.plan(bench.database, cache=False).files]
    small = bench.work / "small/fill.cu"
    small.parent.mkdir()
    small.write_text(SMALL_FILE % 0)
    bench.astport("translate", small, "--out", "small-port")

    rounds = [(bench.hipify_perl(files), bench.cold(bench.database)) for _ in range(3)]
    perl, cold = (median(costs.__getitem__, 3) for costs in zip(*rounds, strict=True))
    bench.show(f"hipify-perl, {len(files)} files", perl)
    bench.show(f"cold, {len(bench.entries)} units", cold, 2.5, perl)
    bench.show("nothing changed", median(lambda _: bench.astport("translate", bench.database), 5), 0.1, perl)

    def edit(run: int) -> Cost:
        entry = bench.entries[(2 * run + 1) * len(bench.entries) // 18]
        with open(Path(entry["directory"], entry["file"]), "a") as source:
            source.write(f"\nint added_{run};\n")
        return bench.astport("translate", bench.database)

    def edit_small(run: int) -> Cost:
        small.write_text(SMALL_FILE % (run + 1))
        return bench.astport("translate", small, "--out", "small-port")

    bench.show("one source edited", median(edit, 9), 0.25, perl)
    bench.show("one small file, edited", median(edit_small, 5), 0.5)
    bench.show("--help", median(lambda _: bench.astport("--help"), 5), 0.2)
    bench.show("explain", median(lambda _: bench.astport("explain", "cudaMalloc"), 5), 0.2)


def commands(bench: Bench) -> None:
    bench.astport("translate", bench.database)
    formats = {
        "diff": ("unified", "side-by-side", "json", "html"),
        "audit": ("text", "json", "sarif", "markdown", "html"),
        "graph": ("text",),
    }
    for command, names in formats.items():
        for name in names:
            bench.show(f"{command} --format {name}", bench.astport(command, bench.database, "--format", name))
    if chromium := shutil.which("chromium"):
        page = bench.work / "review.html"
        bench.astport("diff", bench.database, "--format", "html", "--output", page)
        flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--screenshot"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        opening = [chromium, *flags, f"--user-data-dir={bench.work}/browser", page.as_uri()]
        bench.show("start Chromium and show that page", median(lambda _: bench.run(opening), 3), 2)
    bench.show("twins", bench.astport("twins", bench.samples, "hip-port"))


def scale(bench: Bench) -> None:
    entries = []
    for copy in range(10):
        tree = Path(shutil.copytree(bench.samples, bench.work / f"tenfold/{copy}"))
        for path in tree.rglob("*"):
            if path.suffix in (".cu", ".cuh", ".cpp", ".h"):
                path.write_bytes(b"// copy %d\n" % copy + path.read_bytes())  # so that no two are equal
        for entry in bench.entries:
            entries.append({**entry, "directory": entry["directory"].replace(str(bench.samples), str(tree))})
    database = bench.work / "tenfold/compile_commands.json"
    database.write_text(json.dumps(entries))
    bench.show(f"{len(entries)} units, cold", bench.cold(database))
    bench.show(f"{len(entries)} units, nothing changed", bench.astport("translate", database))

    for launches in (1_000, 10_000):
        source = bench.work / f"long/{launches}.cu"
        source.parent.mkdir(exist_ok=True)
        source.write_text("".join(_launching_function(number) for number in range(launches)))
        bench.show(f"{10 * launches:,} lines, {launches:,} launches", bench.cold(source))


def _launching_function(number: int) -> str:
    return f"""template <typename T> __global__ void scale{number}(T* data, T by, size_t n) {{
  if (threadIdx.x < n) data[threadIdx.x] = by * __shfl_sync(~0u, data[0], 0);
}}
int run{number}(int n, double by) {{
  float* data;
  cudaMalloc(&data, n * sizeof(float));
  scale{number}<float><<<n / 64, 64>>>(data, by, n);
  return cudaFree(data);
}}

"""


def main() -> int:
    parts = {part.__name__: part for part in (ratios, commands, scale)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= parts.keys():
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(Path(sys.argv[1]), Path(work))
        for name in sys.argv[2:] or parts:
            parts[name](bench)
    return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
