"""Runs the passes once for each file, on the facts of every unit that reaches it."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import filterfalse
from pathlib import Path

from astport.analysis.pool import Failure
from astport.analysis.session import Session
from astport.model import Span, codes
from astport.model.closure import reachable
from astport.model.stamps import digest, key_of
from astport.passes.run import FileTranslation, translate
from astport.planning.contexts import FileSettings
from astport.semantics.setting import Setting
from astport.semantics.view import View
from astport.text import Source
from astport.text.facts import Facts
from astport.text.source import Lines


def translate_files(
    session: Session, settings: FileSettings, paths: Sequence[str]
) -> dict[str, FileTranslation]:
    """Fragments go first, because their includers take on the headers that they need."""
    results: dict[str, FileTranslation] = {}
    step = session.counter("Translating", len(paths))

    def keep(path: str, key: str, result: FileTranslation | Failure) -> None:
        step()
        if isinstance(result, Failure):
            results[path] = _failed(session, path, result)
        else:
            session.cache.store(key, result)
            results[path] = result

    def start(path: str, inherited_needs: Iterable[str]) -> None:
        setting = settings.of(path, inherited_needs)
        facts = sorted({unit.facts[path] for unit in settings.users[path] if path in unit.facts})
        contents = session.snapshot.digest(path), [*map(digest, facts)]
        key = key_of("file", session.translation_key, path, contents, setting)
        if known := session.cache.load(key):
            step()
            results[path] = known
            return
        text = session.snapshot.read(path) or b""
        _ = session.target  # loaded once, before the workers are forked
        done = partial(keep, path, key)
        session.pool.submit(_translate, path, text, facts, setting, weight=len(text), done=done)

    for path in filter(settings.is_fragment, paths):
        start(path, ())
    session.pool.finish()
    for path in filterfalse(settings.is_fragment, paths):
        start(path, _inherited_needs(path, settings, results))
    session.pool.finish()
    return {path: results[path] for path in paths}  # not in the order in which workers finished


def _failed(session: Session, path: str, failure: Failure) -> FileTranslation:
    lines = Lines(Path(path), session.snapshot.read(path) or b"")
    message = f"astport could not translate this file: {failure.reason}"
    finding = lines.finding(codes.PARSE_FAILED, Span(0, 0), lines.path.name, message)
    return FileTranslation(fixes=(), findings=(finding,), needs=(), uses={}, top=0)


def _inherited_needs(path: str, settings: FileSettings, results: dict[str, FileTranslation]) -> set[str]:
    fragments = reachable([path], lambda includer: settings.fragments.get(includer, ()))[1:]
    return {need for fragment in fragments if fragment in results for need in results[fragment].needs}


def _translate(
    session: Session, path: str, text: bytes, facts: Iterable[bytes], setting: Setting
) -> FileTranslation:
    known = Facts(fact for pickled in facts for fact in pickle.loads(pickled))
    return translate(View(Source(Path(path), text), known, setting, session.target))
