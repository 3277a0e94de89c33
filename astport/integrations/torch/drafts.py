"""Plans jobs, and turns each one's share of the plan into the files to write and their record."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from astport import codes
from astport.cache import digest
from astport.compdb import Command, Project
from astport.compdb.command import SOURCE_SUFFIXES
from astport.compdb.folder import file_command
from astport.compdb.reader import CommandReader
from astport.errors import InputError
from astport.integrations.torch.layouts import InTree
from astport.integrations.torch.record import Job, Record, Remark
from astport.integrations.torch.result import MARKER, has_marker
from astport.integrations.torch.scope import packages_of
from astport.model import Severity, display
from astport.options import Options
from astport.passes import includes, launch
from astport.port_plan import FilePlan, Plan
from astport.profile import load_profile
from astport.project.planner import plan_with_evidence
from astport.project.snapshot import Evidence, Snapshot
from astport.project.target import load_catalog
from astport.syntax import Source
from astport.syntax.chevrons import find_chevrons
from astport.syntax.tokens import BOM

_DEVICE_CODE = re.compile(rb"__(global|device|shared|constant)__|threadIdx")
# What cpp_extension gives every compiler.
_FLAGS = ("-DTORCH_EXTENSION_NAME=extension", "-DTORCH_API_INCLUDE_EXTENSION_H", "--expt-relaxed-constexpr")


class Draft(NamedTuple):
    record: Record
    contents: dict[str, bytes]  # by path, the job's own files last


def draft(jobs: Sequence[Job], layout: InTree, options: Options, key: str) -> list[Draft]:
    """One plan for all the jobs, so that a header which they share suits each of them."""
    known = load_profile(options).header_folders
    system = [folder for folder in layout.scope.system if folder not in known]
    commands = [command for job in jobs for command in _commands(job, system)]
    evidence, plan = _plan(commands, jobs, layout, options)
    # `#ifdef USE_ROCM` may include the copy of a header whose original only the other branch includes.
    sought = {os.path.normpath(path): exists for path, exists in evidence.probes.items()}
    named = [
        str(file.source)
        for file in plan.files
        if file.output is None
        and (copy := layout.copy_of(str(file.source))) in sought
        and (not sought[copy] or has_marker(copy))
    ]
    if named:
        commands += _commands(Job(tuple(named), jobs[0].search, is_loose=True), system)
        evidence, plan = _plan(commands, jobs, layout, options)
    return [_share(job, evidence, plan, layout, key) for job in jobs]


def _commands(job: Job, system: Sequence[str]) -> Iterator[Command]:
    folders = [*(f"-I{folder}" for folder in job.search), *(f"-isystem={folder}" for folder in system)]
    reader = CommandReader([*_FLAGS, *(flag.replace(",", "\\,") for flag in folders)])
    for path in job.files:
        if job.is_loose:
            is_cuda = path.endswith(".cuh") or _DEVICE_CODE.search(Snapshot().read(path) or b"")
            command = reader.read(["nvcc"], os.getcwd(), path, "cuda" if is_cuda else "c++")
            assert command is not None
            yield replace(command, is_loose=True)
        else:
            yield file_command(Path(path), reader)


def _plan(
    commands: Sequence[Command], jobs: Sequence[Job], layout: InTree, options: Options
) -> tuple[Evidence, Plan]:
    root = Path(os.path.commonpath([job.folder for job in jobs]))
    packages = (layout.root, *packages_of(path for job in jobs for path in (*job.files, *job.search)))
    project = Project(root, tuple(dict.fromkeys(commands)), None, packages)
    return plan_with_evidence(project, replace(options, root=root), layout=layout)


def _share(job: Job, evidence: Evidence, plan: Plan, layout: InTree, key: str) -> Draft:
    planned = {str(file.source): file for file in plan.files}
    files = _reached(job, planned)
    included = {header for file in plan.files for header in file.includes}
    copies = {
        path: str(file.output)
        if file.output
        and (file.source in included or layout.always_copies(path) or not _is_plain(file, plan))
        else path
        for path, file in files.items()
    }
    edited = {path: copy for path, copy in copies.items() if copy != path or files[path].output == Path(path)}
    folders = {layout.compat_folder(path) for path in edited}
    contents = {str(path): text for path, text in plan.generated.items() if str(path.parent) in folders}
    for path in sorted(edited, key=lambda path: path in job.files):
        copy = edited[path]
        if copy in contents:
            raise InputError(f"{path} and another file would both be hipified to {copy}. Rename one")
        ported = files[path].ported
        contents[copy] = ported if copy == path else MARKER + ported.removeprefix(BOM)
    settings = set(map(str, load_profile(plan.options).files))  # the key has these
    left_out = {path for path in evidence.digests if not layout.holds(path)} - settings
    record = Record(
        key,
        job,
        copies,
        inputs={
            path: content
            for path, content in evidence.digests.items()
            if (path in files or path in left_out) and path not in contents
        },
        outputs={path: digest(text) for path, text in contents.items()},
        absent=tuple(
            sorted(
                {os.path.normpath(path) for path, is_file in evidence.probes.items() if not is_file}
                - {*contents}
            )
        ),
        remarks=(*_findings(plan, files), *(each for file in files.values() for each in _launches(file))),
    )
    return Draft(record, contents)


def _reached(job: Job, planned: dict[str, FilePlan]) -> dict[str, FilePlan]:
    files = {path: planned[path] for path in job.files}
    pending = list(files.values())
    for file in pending:
        for header in map(str, file.includes):
            if header not in files:
                files[header] = planned[header]
                pending.append(planned[header])
    return files


def _is_plain(file: FilePlan, plan: Plan) -> bool:
    """Whether a .cu holds C++ alone, and would only gain the runtime header."""
    runtime = includes.RUNTIME.encode()
    texts = [edit.text.split() for fix in file.fixes for edit in fix.edits]
    if (
        SOURCE_SUFFIXES.get(file.source.suffix) != "cuda"
        or texts != [[b"#include", runtime]]
        or file.includes
    ):
        return False
    catalog = load_catalog(plan.options)
    words = Source(file.source, file.original).index
    return not any(word.startswith(b"__") or catalog.get(display(word)) for word in words)


def _findings(plan: Plan, files: dict[str, FilePlan]) -> Iterator[Remark]:
    for finding in plan.findings:
        message = finding.message
        if finding.code == codes.OUTSIDE_ROOT.name:
            header = message.split("`")[1]
            if has_marker(header):
                continue
            message = f"`{header}` holds CUDA, but `includes` and `ignores` leave it out"
        if str(finding.path) in files and finding.severity is not Severity.NOTE:
            yield Remark(
                str(finding.path), finding.line, finding.code, finding.severity, finding.symbol, message
            )


def _launches(file: FilePlan) -> Iterator[Remark]:
    edited = {edit.start for fix in file.fixes if fix.pass_name == launch.PASS.name for edit in fix.edits}
    source = Source(file.source, file.original if edited else b"")
    for chevrons in find_chevrons(source):
        if (start := source.starts[chevrons.callee.start]) in edited:
            kernel = display(b"".join(source.run(chevrons.callee)))
            yield Remark(str(file.source), source.line_of(start), "", "", kernel, "")
