"""Sets a mutant's findings beside its case's, as (file name, place, code).

A place is a line of the case, or the text of a line that the mutant added.
"""

from itertools import product

from respelling.hiding import Alias
from respelling.lexer import WORD


def found_in(mutant, findings):
    """Returns the mutant's findings."""
    return {(finding.path.name, _place(mutant, finding), finding.code) for finding in findings}


def expected_in(mutant, findings, found):
    """Returns the case's findings, each at whichever of its allowed places comes nearest to `found`."""
    choices = [
        [(finding.path.name, place, finding.code) for place in _allowed_places(mutant, finding)]
        for finding in findings
    ]
    # Only a place that was found can come nearer than the finding's own line.
    choices = [[own, *(each for each in moved if each in found)] for own, *moved in choices]
    return min(map(set, product(*choices)), key=lambda expected: len(expected ^ found))


def _place(mutant, finding):
    if finding.path.name != mutant.case.name:
        return finding.line
    origin = mutant.origin(finding.line)
    return origin.definition if isinstance(origin, Alias) else origin


def _allowed_places(mutant, finding):
    """Yields a finding's own line, then each alias that took the name it is about from that line."""
    yield finding.line
    name = _subject(finding)
    name = mutant.renames.get(name, name)
    for alias in mutant.aliases:
        is_used_there = finding.path == mutant.case and any(use.line == finding.line for use in alias.uses)
        # A file's first use of the generator is reported, and any alias comes before its uses.
        if (is_used_there or finding.code == "RANDOM_SEQUENCE") and alias.hidden == name:
            yield alias.definition


def _subject(finding):
    """Returns the name that a finding is about. A parse error's symbol is its file, so its column decides."""
    if finding.symbol != finding.path.name:
        return finding.symbol
    word = WORD.match(finding.source_line, finding.column - 1)
    return word[0] if word else ""
