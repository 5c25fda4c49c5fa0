"""The set `robust`: one typo on top of habits that each come by chance."""

import pickle
import warnings

import pytest

from fastnoise import Lexicon, Noiser
from fastnoise.evaluate import NoisySets
from fastnoise.noise.languages import language_codes

LEXICON = Lexicon(["zeme", "zemi"])
LINES = ["Don't touch Ķēniņš, he's asleep."] * 300


def robust(lang="lv", **settings):
    return Noiser(lang, "robust", lexicon=LEXICON, **settings)


def test_its_signature_spells_it_out_and_remakes_it():
    fields = dict(field.split(":", 1) for field in robust().signature.split("|"))
    spelt = Noiser("lv", fields["types"], lexicon=LEXICON, always=fields["always"])
    assert spelt.batch(LINES) == robust().batch(LINES)


def test_habits_stack_on_each_other_and_on_a_typo():
    found = robust().batch(LINES)
    assert any(line.isascii() and line.islower() and "'" not in line for line in found)
    assert any(not line.isascii() and line[0] == "D" and "'" in line for line in found)


def test_a_habit_can_be_changed_or_turned_off():
    assert not any(map(str.islower, robust(always="lowercase=0,uppercase=0").batch(LINES)))
    assert all(map(str.islower, robust(always="lowercase,uppercase=0").batch(LINES)))


@pytest.mark.parametrize(
    "changes", [{"types": "paper"}, {"always": "titlecase"}, {"lang": "de"}, {"epoch": 2}]
)
def test_replace_gives_what_the_constructor_gives(changes):
    given = {"lang": "lv", "types": "robust", "lexicon": LEXICON}
    copy = pickle.loads(pickle.dumps(Noiser(**given)))
    assert copy.signature == robust().signature
    assert copy.replace(**changes).signature == Noiser(**given | changes).signature


def test_a_weight_of_zero_takes_its_habits_out_too():
    each = Noiser("lv", "robust=0,delete-letters")
    assert each.signature == Noiser("lv", "delete-letters").signature


@pytest.mark.slow
def test_every_language_has_it():
    with warnings.catch_warnings(action="ignore"):
        for code in language_codes():
            assert robust(code).batch(LINES[:20]) != LINES[:20]


def test_an_evaluation_keeps_the_habits_in_its_one_row():
    sets = NoisySets(LINES[:1], robust(), variants=100)
    assert sets.names("type") == ["robust"]
    assert sum(line.islower() for line in sets.grid[0]) > 20
