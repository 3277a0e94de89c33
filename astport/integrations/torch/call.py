"""`hipify`, with the parameters and the results of PyTorch's."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from astport.inputs.config import StrPath, resolve
from astport.integrations.torch import messages
from astport.integrations.torch import result as statuses
from astport.integrations.torch.porter import Cleaner, Porter
from astport.integrations.torch.record import Job, Record
from astport.integrations.torch.result import HipifyResult, has_marker
from astport.integrations.torch.scope import Scope, sort_folders
from astport.model.command import HEADER_SUFFIXES, SOURCE_SUFFIXES
from astport.model.errors import InputError, WriteError
from astport.model.options import Options


def hipify(
    project_directory: StrPath,
    show_detailed: bool = False,
    extensions: Iterable[str] = (".cu", ".cuh", ".c", ".cc", ".cpp", ".h", ".in", ".hpp"),
    header_extensions: Iterable[str] = (".cuh", ".h", ".hpp"),
    output_directory: StrPath = "",
    header_include_dirs: Iterable[StrPath] = (),
    includes: Iterable[StrPath] = ("*",),
    extra_files: Iterable[StrPath] = (),
    out_of_place_only: bool = False,
    ignores: Iterable[StrPath] = (),
    show_progress: bool = True,
    hip_clang_launch: bool = False,
    is_pytorch_extension: bool = False,
    hipify_extra_files_only: bool = False,
    clean_ctx: Cleaner | None = None,
    *,
    custom_map_list: StrPath = "",
    extra_extensions: Iterable[str] = (),
) -> dict[str, HipifyResult]:
    """Ports a project as `torch.utils.hipify.hipify_python.hipify` would, and tells where each file went.

    The last two parameters are hipify_torch's. As in PyTorch, `out_of_place_only` changes nothing.
    Raises an AstportError if the call is wrong or no folder can be written.
    """
    project = os.path.abspath(project_directory)
    root = os.path.abspath(output_directory) if output_directory else f"{project}_amd"
    _prepare(project, root)

    def moved(patterns: Iterable[StrPath]) -> tuple[str, ...]:
        return tuple(_moved(os.fspath(pattern), project, root) for pattern in patterns)

    def located(paths: Iterable[StrPath]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(os.path.abspath(os.path.join(root, path)) for path in paths))

    search, system = sort_folders(located(header_include_dirs))
    scope = Scope(moved(includes), moved(ignores), located(extra_files), system)
    header_suffixes = tuple(header_extensions)
    files = list(scope.named)
    if missing := [path for path in files if not os.path.isfile(path)]:
        raise InputError(f"{missing[0]}: no such file")
    if not hipify_extra_files_only:
        files += scope.walk(root, (*extensions, *extra_extensions), is_project=True)
        files += (path for folder in search for path in scope.walk(folder, header_suffixes, is_project=False))

    options = _options(files[0] if files else root, custom_map_list, keeps_chevrons=hip_clang_launch)
    porter = Porter(root, scope, options, clean_ctx, is_extension=is_pytorch_extension)
    records = list(_port(porter, sorted(filter(scope.holds, set(files))), search, header_suffixes))
    files += (path for record in records for path in record.inputs)
    results = {path: _untouched(path, scope) for path in files}
    for record in reversed(records):  # what the sources' record says comes first
        results |= {path: _result(path, record, porter) for path in record.copies}

    if show_progress:
        messages.print_progress(results)
    # No source reaches the loose headers, so nothing in them can stop this build.
    remarks = records[0].remarks if records else ()
    messages.print_warnings(remarks)
    if show_detailed:
        loose = [
            each for record in records[1:] for each in record.remarks if each.path not in records[0].copies
        ]
        messages.print_details([*remarks, *loose])
    return results


def _prepare(project: str, root: str) -> None:
    if not os.path.isdir(project):
        raise InputError(f"the project folder {project} does not exist")
    if os.path.exists(root):
        return
    import shutil
    import tempfile

    try:
        os.makedirs(os.path.dirname(root), exist_ok=True)
        # It appears whole, or another rank's does.
        with tempfile.TemporaryDirectory(prefix=".astport-", dir=os.path.dirname(root)) as draft:
            shutil.copytree(project, f"{draft}/copy", ignore=shutil.ignore_patterns(os.path.basename(draft)))
            os.rename(f"{draft}/copy", root)
    except OSError as error:
        if not os.path.isdir(root):
            raise WriteError(f"cannot copy {project} to {root}: {error}") from error


def _moved(pattern: str, project: str, root: str) -> str:
    """A pattern for the project's files, as one for the same files in the output folder."""
    if not pattern.startswith(("/", "*")):
        pattern = os.path.abspath(pattern)  # relative, as the folders then are
    is_in_project = Path(pattern).is_relative_to(project) and not (
        Path(root).is_relative_to(project) and Path(pattern).is_relative_to(root)
    )
    return root + pattern[len(project) :] if is_in_project else pattern


def _options(near: str, custom_map: StrPath, *, keeps_chevrons: bool) -> Options:
    stored = resolve([Path(near)], {})
    return replace(
        stored,
        profile=stored.profile or "pytorch",
        launch="chevron" if keeps_chevrons else stored.launch,
        mappings=(*stored.mappings, *([Path(custom_map).absolute()] if custom_map else [])),
        exclude=(),
    )


def _port(
    porter: Porter, files: Sequence[str], search: tuple[str, ...], header_suffixes: tuple[str, ...]
) -> Iterator[Record]:
    """The sources with what they reach, and then the other headers."""
    sources = tuple(path for path in files if os.path.splitext(path)[1] in SOURCE_SUFFIXES)
    reached: Iterable[str] = ()
    if sources:
        record = porter.port(Job(sources, search, is_loose=False))
        reached = record.copies
        yield record
    suffixes = (*header_suffixes, *HEADER_SUFFIXES, *SOURCE_SUFFIXES)
    loose = tuple(
        path for path in files if path not in reached and path.removesuffix(".in").endswith(suffixes)
    )
    if loose:
        yield porter.port(Job(loose, search, is_loose=True))


def _untouched(path: str, scope: Scope) -> HipifyResult:
    if scope.holds(path):
        return HipifyResult(path, statuses.UNCHANGED)
    return HipifyResult(None, statuses.IS_OUTPUT if has_marker(path) else statuses.LEFT_OUT)


def _result(path: str, record: Record, porter: Porter) -> HipifyResult:
    copy = record.copies[path]
    if copy not in record.outputs:
        return HipifyResult(path, statuses.UNCHANGED)
    return HipifyResult(copy, statuses.WRITTEN if copy in porter.written else statuses.UP_TO_DATE)
