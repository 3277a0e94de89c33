"""The mutators must really mutate, and the comparison must be strict, or the properties prove nothing."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from corpus.test_corpus import CASES
from respelling.comparison import expected_in, found_in
from respelling.hiding import FORMS, Alias
from respelling.lexer import WORD, Token
from respelling.mutant import Mutant, mutant_of


def share(holds):
    """Returns the part of the corpus for whose mutants something holds."""
    return sum(bool(holds(mutant_of(case))) for case in CASES) / len(CASES)


def test_names_are_changed():
    assert share(lambda mutant: mutant.renames) > 0.8


def test_locals_become_auto():
    assert share(lambda mutant: mutant.deduced) > 0.15


@pytest.mark.parametrize("form", FORMS)
def test_names_are_hidden(form):
    assert share(lambda mutant: any(alias.form == form for alias in mutant.aliases)) > 0.3


@pytest.mark.parametrize("fragment", ["hip", "char", "log", "lane", "tid"])
@pytest.mark.parametrize("spell", [str.lower, str.upper, str.title])
def test_new_names_hold(fragment, spell):
    assert share(lambda mutant: any(spell(fragment) in name for name in mutant.renames.values())) > 0.05


@pytest.mark.parametrize("name", ["tid", "lane", "props"])
def test_telling_names_are_taken_away(name):
    assert share(lambda mutant: name in mutant.renames)


def test_lines_map_back():
    for case in CASES:
        mutant, original = mutant_of(case), case.read_bytes().decode("latin-1").split("\n")
        for number, line in enumerate(mutant.text.split("\n"), 1):
            if isinstance(origin := mutant.origin(number), Alias):
                assert line == origin.definition
            else:
                assert line.partition("//")[2] == original[origin - 1].partition("//")[2]
                assert bool(WORD.search(line)) == bool(WORD.search(original[origin - 1]))


def test_a_seed_gives_one_mutant():
    assert all(mutant_of.__wrapped__(case).text == mutant_of(case).text for case in CASES[::10])


@pytest.mark.parametrize(
    ("symbol", "lines", "same"),
    [
        pytest.param("hidden", [3, 4], True, id="both stay"),
        pytest.param("hidden", [2], True, id="both fold into the alias"),
        pytest.param("hidden", [2, 4], True, id="one moves"),
        pytest.param("hidden", [2, 3, 4], False, id="one is added"),
        pytest.param("hidden", [3], False, id="one is lost"),
        pytest.param("hidden", [1, 4], False, id="one moves to another line"),
        pytest.param("other", [2], False, id="they are about another name"),
    ],
)
def test_a_finding_may_move_only_to_its_alias(symbol, lines, same):
    case = Path("case.cu")
    mutant = Mutant(case, "", {}, 0, [Alias("typedef", "name", "hidden", 2, [Token(line=2), Token(line=3)])])

    def findings(lines):
        return [SimpleNamespace(path=case, line=line, code="CODE", symbol=symbol) for line in lines]

    found = found_in(mutant, findings(lines))
    assert (found == expected_in(mutant, findings([2, 3]), found)) == same
