"""Runs the passes once for each file, on the facts of every unit that reaches it."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from astport import codes
from astport.cache import digest, key_of
from astport.model import Span
from astport.passes.run import Translation, translate
from astport.project.pool import Failure
from astport.project.settings import Settings
from astport.project.workshop import Workshop
from astport.semantics.setting import Setting
from astport.semantics.view import View
from astport.syntax import Source
from astport.syntax.facts import Facts
from astport.syntax.source import Lines


def translate_files(workshop: Workshop, settings: Settings, paths: Sequence[str]) -> dict[str, Translation]:
    """Fragments go first, because their includers take on the headers that they need."""
    results: dict[str, Translation] = {}
    step = workshop.counter("Translating", len(paths))

    def keep(path: str, key: str, result: Translation | Failure) -> None:
        step()
        if isinstance(result, Failure):
            lines = Lines(Path(path), workshop.snapshot.read(path) or b"")
            message = f"astport could not translate this file: {result.reason}"
            result = Translation(
                (), (lines.finding(codes.PARSE_FAILED, Span(0, 0), lines.path.name, message),), (), {}, 0
            )
        elif key:
            workshop.cache.store(key, result)
        results[path] = result

    for are_fragments in (True, False):
        for path in paths:
            if settings.is_fragment(path) == are_fragments:
                setting = settings.of(
                    path, () if are_fragments else _inherited_needs(path, settings, results)
                )
                facts = sorted({unit.facts[path] for unit in settings.users[path] if path in unit.facts})
                key = key_of(
                    "file",
                    workshop.translation_key,
                    path,
                    workshop.snapshot.digest(path),
                    setting,
                    [*map(digest, facts)],
                )
                if known := workshop.cache.load(key):
                    keep(path, "", known)
                else:
                    text = workshop.snapshot.read(path) or b""
                    _ = workshop.target  # loaded once, before the workers are forked
                    workshop.pool.submit(
                        _translate,
                        path,
                        text,
                        facts,
                        setting,
                        weight=len(text),
                        done=partial(keep, path, key),
                    )
        workshop.pool.finish()
    return results


def _inherited_needs(path: str, settings: Settings, results: dict[str, Translation]) -> set[str]:
    fragments: set[str] = set()
    pending = [path]
    while pending:
        more = settings.fragments.get(pending.pop(), set()) - fragments
        fragments |= more
        pending += more
    return {need for fragment in fragments if fragment in results for need in results[fragment].needs}


def _translate(
    workshop: Workshop, path: str, text: bytes, facts: Iterable[bytes], setting: Setting
) -> Translation:
    known = Facts(fact for pickled in facts for fact in pickle.loads(pickled))
    return translate(View(Source(Path(path), text), known, setting, workshop.target))
