"""Runs the passes once for each file, on the facts of every unit that reaches it."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import filterfalse
from pathlib import Path

from astport import codes
from astport.cache import digest, key_of
from astport.closure import reachable
from astport.model import Span
from astport.passes.run import FileTranslation, translate
from astport.project.pool import Failure
from astport.project.settings import FileSettings
from astport.project.workshop import Workshop
from astport.semantics.setting import Setting
from astport.semantics.view import View
from astport.syntax import Source
from astport.syntax.facts import Facts
from astport.syntax.source import Lines


def translate_files(
    workshop: Workshop, settings: FileSettings, paths: Sequence[str]
) -> dict[str, FileTranslation]:
    """Fragments go first, because their includers take on the headers that they need."""
    results: dict[str, FileTranslation] = {}
    step = workshop.counter("Translating", len(paths))

    def keep(path: str, key: str, result: FileTranslation | Failure) -> None:
        step()
        if isinstance(result, Failure):
            results[path] = _failed(workshop, path, result)
        else:
            workshop.cache.store(key, result)
            results[path] = result

    def start(path: str, inherited_needs: Iterable[str]) -> None:
        setting = settings.of(path, inherited_needs)
        facts = sorted({unit.facts[path] for unit in settings.users[path] if path in unit.facts})
        contents = workshop.snapshot.digest(path), [*map(digest, facts)]
        key = key_of("file", workshop.translation_key, path, contents, setting)
        if known := workshop.cache.load(key):
            step()
            results[path] = known
            return
        text = workshop.snapshot.read(path) or b""
        _ = workshop.target  # loaded once, before the workers are forked
        done = partial(keep, path, key)
        workshop.pool.submit(_translate, path, text, facts, setting, weight=len(text), done=done)

    for path in filter(settings.is_fragment, paths):
        start(path, ())
    workshop.pool.finish()
    for path in filterfalse(settings.is_fragment, paths):
        start(path, _inherited_needs(path, settings, results))
    workshop.pool.finish()
    return {path: results[path] for path in paths}  # not in the order in which workers finished


def _failed(workshop: Workshop, path: str, failure: Failure) -> FileTranslation:
    lines = Lines(Path(path), workshop.snapshot.read(path) or b"")
    message = f"astport could not translate this file: {failure.reason}"
    finding = lines.finding(codes.PARSE_FAILED, Span(0, 0), lines.path.name, message)
    return FileTranslation(fixes=(), findings=(finding,), needs=(), uses={}, top=0)


def _inherited_needs(path: str, settings: FileSettings, results: dict[str, FileTranslation]) -> set[str]:
    fragments = reachable([path], lambda includer: settings.fragments.get(includer, ()))[1:]
    return {need for fragment in fragments if fragment in results for need in results[fragment].needs}


def _translate(
    workshop: Workshop, path: str, text: bytes, facts: Iterable[bytes], setting: Setting
) -> FileTranslation:
    known = Facts(fact for pickled in facts for fact in pickle.loads(pickled))
    return translate(View(Source(Path(path), text), known, setting, workshop.target))
