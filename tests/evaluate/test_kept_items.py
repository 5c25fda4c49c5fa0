"""Placeholders, tags, numbers, URLs and terms of the source are looked for in the translation."""

from pathlib import Path

import pytest

from evaluate_cases import copy, real_sets
from fastnoise import Noiser
from fastnoise.corpus.io.lines import read_lines
from fastnoise.evaluate import Gate, Limit, NoisySets, evaluate
from fastnoise.evaluate.scoring.kept import Finder, missing
from fastnoise.noise.terms import Terms

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def lost(source, translation, terms=None):
    return [item.text for item in missing(Finder(terms, False).items(source), translation)]


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("Hi <b>{name}</b>, %s%d", "%d <b>{name}</b> %s"),
        ("%s of %s", "%2$s: %1$s"),
        ('<a href="/x" title="Help">a</a><br/>', '<a href="/x" title="Aide">b</a><br />'),
        (
            "{n, plural, one {# item} other {# items}}",
            "{n, plural, one {# lieta} other {# lietas}}",
        ),
        ("Press <Enter> or see [sic] $US :D #tag", "Nospiediet"),
        ("Usage: cp [FILE]...", "Lietojums: cp [DATNE]..."),
        ("See weather.com or https://a.example/b.", "Weather.com 或https://a.example/b。"),
        ("1,000.50", "1\u00a0000,5"),
        ("1,000,000 and 2500", "1.000.000 un 2 500"),
        ("1,500,000", "15,00,000"),
        ("19.99, 5%, -$40", "40 $, 19,99 un 5 %"),
        ("at 3:30 p.m. or 5pm or 9:00", "à 15h30, 17 h ou 9 heures"),
        ("on 12/25/2026", "2026-12-25"),
        ("12/25/2026", "25.12.2026."),
        ("2018 and 3", "٢٠١٨ ३"),
        ("won 3-1 in 2019, 500 fans", "3:1, 2019 500"),
        ("the 2nd mp3", "le 2e MP3"),
    ],
)
def test_what_a_good_translation_may_change_is_no_loss(source, translation):
    assert lost(source, translation) == []


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("Hi {name}, %s", "Salut nom, %", ["{name}", "%s"]),
        ("{name}", "{nom} { name } {{name}}", ["{name}"]),
        ("%s and %s", "%s et", ["%s"]),
        (
            "$name %1 [NAME] {{a.b}} %(x)s",
            "$names %10 [NOM] {a.b} %(x) s",
            ["$name", "%1", "[NAME]", "{{a.b}}", "%(x)s"],
        ),
        ("<b>a</b> [i]b[/i]", "b>a</b> [i]b", ["<b>", "[/i]"]),
        ('<a href="/x">a</a>', '<a href="/y">a</a>', ['<a href="/x">']),
        (
            "https://a.example/help a@b.example",
            "https://a.example/aide aa@b.example",
            ["https://a.example/help", "a@b.example"],
        ),
        ("19.99 and 1.5 and 1.05", "1999, 15 et 1,50", ["19.99", "1.05"]),
        ("100 and 12", "1 000 et 123", ["100", "12"]),
        ("order 48213", "commande 4821", ["48213"]),
    ],
)
def test_each_loss_is_found(source, translation, expected):
    assert lost(source, translation) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("terms.txt", "Gift card\tcarte cadeau\r\nAcme Pro\r\n"),
        ("terms.csv", "\ufeffnote,Source,Target\nx,gift card,Carte cadeau\ny,acme pro,\n"),
    ],
)
def test_a_term_is_looked_for_as_its_second_column_has_it(name, content):
    Path(name).write_text(content, "utf-8", newline="")
    terms, source = Terms.load(name), "My Gift Card for ACME Pro"
    assert lost(source, "Ma carte cadeau pour l'Acme  Pro", terms) == []
    assert lost(source, "Ma gift card pour Macme Pro", terms) == ["Gift Card", "ACME Pro"]
    assert terms.digest == Terms(["gift card", "acme pro"]).digest


def test_a_column_with_another_heading_is_not_a_translation():
    Path("terms.csv").write_text("term,comment\nAcme,our brand\n")
    assert lost("Acme", "Acme", Terms.load("terms.csv")) == []


def test_what_the_user_did_not_type_is_not_expected():
    results = evaluate(real_sets(["I have 2 of {item}"], ["i have two of {item}"]), {"s": copy})
    assert (results.score("s", "real", "kept").value, results.losses) == (100, [])


@pytest.mark.parametrize(
    ("metric", "floor", "failed"),
    [("kept", 50, []), ("kept", 51, ["uppercase"]), ("kept-placeholders", 1, ["uppercase"])],
)
def test_a_floor_holds_on_clean_text_and_on_every_noise(metric, floor, failed):
    def system(lines):
        return [line.replace("{", "") if line.startswith("PAY") else line for line in lines]

    sets = NoisySets(["pay 5 to {x}"], Noiser("en", "uppercase,add-comma"))
    results = evaluate(sets, {"s": system}, gate=Gate([Limit(metric, None, least=floor)]))
    assert [check.name.split()[2] for check in results.gate.failed] == failed
    assert [loss[1:6] for loss in results.losses] == [("uppercase", 1, "placeholders", "{x}", 10)]


@pytest.mark.slow
def test_human_translations_raise_under_two_percent_of_false_alarms(data):
    stems = [(data / "lv-en-software/train", "lv")]
    stems += [(data / "ntrex/ntrex", path.suffix[1:]) for path in data.glob("ntrex/ntrex.??")]
    finder, found, alarms = Finder(None, False), [], []
    for stem, side in stems:
        for source, target in zip(
            read_lines(f"{stem}.en"), read_lines(f"{stem}.{side}"), strict=True
        ):
            found += (items := finder.items(source))
            alarms += missing(items, target)
    for kinds, most in [({"placeholders", "tags", "urls"}, 0.02), ({"numbers"}, 0.08)]:
        wrong, every = ([it for it in each if it.kind in kinds] for each in (alarms, found))
        assert len(wrong) < most * len(every)
