import pickle
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

import fastnoise.noise.languages
from fastnoise.errors import DataError, UsageError
from fastnoise.noise.languages import keyboard_names, language_codes, load_language
from fastnoise.noise.languages.keyboard import load_keyboard
from support import require

SHIPPED = Path(fastnoise.noise.languages.__file__).parent
OWN = """\
format = 1
name = "Livonian"
keyboard = "keys.toml"
alphabet = "a ā s š d"
[plain]
"ā" = "a"
"š" = "s"
[phonetic]
"š" = "sh"
"""
KEYS = 'format = 1\nrows = ["q w e", "a sš d"]\n'


def own(folder, text=OWN, keys=KEYS):
    (folder / "keys.toml").write_bytes(keys.encode())
    (folder / "liv.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_language(folder / "liv.toml")


@pytest.mark.parametrize("tag", ["lv", "LV", "lav", "lv-LV", "lv_LV", "lvs_Latn", "Latvian"])
def test_every_usual_name_finds_the_language(tag):
    assert load_language(tag) == load_language("lv")


@pytest.mark.parametrize(
    ("tag", "code"), [("sr", "sr"), ("srp_Latn", "sr-latn"), ("no", "nb"), ("zh-Hans-CN", "zh")]
)
def test_scripts_and_macrolanguages_resolve(tag, code):
    assert load_language(tag).code == code


def test_unknown_names_get_the_choices():
    with pytest.raises(UsageError, match=r"'xx'.*fastnoise languages"):
        load_language("xx")
    with pytest.raises(UsageError, match=r"'qwertz'.*cz, cz-qwerty"):
        load_language("cs", "qwertz")
    with pytest.raises(UsageError, match="no letter of Russian"):
        load_language("ru", "us")


@pytest.mark.slow
@pytest.mark.parametrize("code", language_codes())
def test_shipped_languages_are_consistent(code):
    language = load_language(code)
    assert pickle.loads(pickle.dumps(language)) == language
    assert not language.phonetic or language.phonetic.keys() == language.plain.keys()
    assert not set("".join(language.plain.values())) & language.plain.keys()
    if language.keyboard:
        assert (
            len(set(language.alphabet) - language.neighbours.keys()) <= len(language.alphabet) / 4
        )
        assert all(letter not in near for letter, near in language.neighbours.items())


def test_every_keyboard_loads():
    assert all(len(load_keyboard(name).keys) == 48 for name in keyboard_names())


@pytest.mark.parametrize(
    ("code", "keyboard", "letter", "near"),
    [
        ("lv", None, "z", "asx"),
        ("lv", None, "ž", "asx"),  # AltGr
        ("lt", None, "č", "qwąę"),  # the number row
        ("et", None, "ö", "lpäü"),
        ("de", None, "z", "ghtu"),  # QWERTZ
        ("fr", None, "ê", "drsz"),  # a dead key, on AZERTY
        ("pl", None, "ź", "cdsz"),  # AltGr with x, not z
        ("ru", None, "п", "аеимнр"),
        ("hi", None, "ख", "घथधशषऱ"),  # Shift stays down
        ("cs", "cz-qwerty", "z", "asx"),
    ],
)
def test_neighbours_follow_the_layout(code, keyboard, letter, near):
    assert set(load_language(code, keyboard).neighbours[letter]) == set(near)


def test_a_users_files_load_and_the_respelling_is_completed(tmp_path):
    language = own(tmp_path)
    assert (language.code, language.name, language.keyboard) == ("liv", "Livonian", "keys")
    assert language.phonetic == {"ā": "a", "š": "sh"}
    assert (language.neighbours["š"], language.neighbours["ā"]) == ("adew", "qsw")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + OWN.replace("\n", "\r\n"),
        unicodedata.normalize("NFD", OWN),
        OWN.replace("a ā s š d", "DŠSĀAa").replace("Livonian", "Other") + "# a note",
    ],
)
def test_only_content_decides_the_digest(tmp_path, saved):
    assert own(tmp_path, saved).digest == own(tmp_path).digest
    assert own(tmp_path, OWN.replace("sh", "sj")).digest != own(tmp_path).digest


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("format = 1", "", "must start with"),
        ("format = 1", "format = 4", "newer"),
        ("alphabet", "alfabet", "unknown key 'alfabet'; choose from"),
        ('"a ā s š d"', '["a"]', "`alphabet` must be a string"),
        ("a ā", "a 1", "'1' in `alphabet`"),
        ('"ā" =', '"Ā" =', "one lower-case letter"),
        ('"sh"', '"s\\t"', "without spaces"),
        ('"sh"', '""', "1 to 4 characters"),
        ('"sh"', "sh", "not valid TOML.*line 9"),
    ],
)
def test_a_faulty_language_file_is_explained(tmp_path, old, new, problem):
    with pytest.raises(DataError, match=rf"liv\.toml: .*{problem}"):
        own(tmp_path, OWN.replace(old, new))


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ("format = 1", "must list keys"),
        ('format = 1\nrows = ["qwe", "asd"]', "spaces between"),
        (KEYS + "indents = [0]", "one number for each row"),
    ],
)
def test_a_faulty_keyboard_file_is_explained(tmp_path, keys, problem):
    with pytest.raises(DataError, match=rf"keys\.toml: .*{problem}"):
        own(tmp_path, keys=keys)


def test_other_encodings_and_missing_files_are_explained(tmp_path):
    with pytest.raises(DataError, match="UTF-8"):
        own(tmp_path, OWN.encode("cp1257"))
    with pytest.raises(UsageError, match=r"cannot read none\.toml"):
        load_language("none.toml")


@pytest.mark.slow
def test_the_shipped_files_are_what_the_script_derives(tmp_path):
    sources = [
        "/usr/share/unicode/cldr/common/main",
        "/usr/share/X11/xkb/symbols",
        "/usr/share/unicode/Unihan_Readings.txt.bz2",
    ]
    require(
        all(Path(source).exists() for source in sources), "needs CLDR, Unihan and xkeyboard-config"
    )
    script = Path(__file__).parents[3] / "scripts" / "derive_languages.py"
    subprocess.run([sys.executable, "-E", script, tmp_path], check=True)  # it imports its sibling

    def files(folder):
        paths = [*folder.glob("*/*.toml"), folder / "NOTICE", folder / "codes.tsv"]
        return {path.relative_to(folder): path.read_bytes() for path in paths}

    assert files(tmp_path) == files(SHIPPED)


# The hash of each language in the first release, which signatures and manifests hold.
FIRST_DIGESTS = """
af:062e0c80832f ar:030ccb072305 be:c0d4582b9d62 bg:4a8d167e1225 bs:60e7ffb285fd ca:afd3cb833868
cs:788adc798f61 cy:47889c5cb8fb da:8ca79372556f de:9e303254776b el:5e15b0889c07 en:ce5027e22c20
es:bb0742d3c6e6 et:ad345f847387 eu:1d313bce749b fi:63667d36704a fr:c165a74f38ae ga:e409fadd68d8
gl:819796a3d848 he:991ded852353 hi:d638c64c698e hr:60e7ffb285fd hu:5c9479aa23c3 id:ce5027e22c20
is:37dc45fddd6d it:ea6b7292110e kk:e7b361509a46 lt:5dcc3d30fe6c lv:7ed84bd5f4b6 mk:17eb4cbd894a
mt:e2d76cd36e1b nb:b8bce26ab74e nl:e0500bf35f33 pl:99ef16c03ceb pt:4d62257433b9 ro:5ddd349a50b2
ru:44adaeede6a4 sk:ea907b617489 sl:d6ee9bf9cf17 sq:c4f104c1694d sr:048c42c46342
sr-latn:60e7ffb285fd sv:f55f0d7bfa71 tr:836cd8d9d135 uk:50ed7d17eaa9 vi:b3804540cb98
zh:b80b3c2979b0
"""


def test_each_language_keeps_the_hash_that_old_experiments_have_in_their_stamps():
    for code, digest in (each.split(":") for each in FIRST_DIGESTS.split()):
        language = load_language(code)
        assert (language.first_digest or language.digest) == digest


def test_the_keys_of_format_2_count_in_the_hash(tmp_path):
    digests = {own(tmp_path).digest}
    for key in ('comma = "،"', 'marks = ["l·l"]', 'new_letters = "y"', 'titlecase._ij = "IJ"'):
        language = own(tmp_path, OWN.replace("format = 1", f"format = 2\n{key}"))
        digests.add(language.digest)
    assert len(digests) == 5


@pytest.mark.parametrize(
    ("key", "problem"),
    [
        ('comma = ", "', "one punctuation mark"),
        ('marks = ["ll"]', "'ll' in .marks. must be a punctuation mark"),
        ('marks = "·"', "must be a list"),
        ('uppercase."a b" = "AB"', "must be 1 to 8 letters"),
        ('uppercase.a = ""', "must map to 1 to 8 characters"),
    ],
)
def test_a_faulty_pattern_is_explained(tmp_path, key, problem):
    with pytest.raises(DataError, match=problem):
        own(tmp_path, OWN.replace("format = 1", f"format = 2\n{key}"))


def test_a_language_knows_the_files_that_it_was_read_from(tmp_path):
    assert own(tmp_path).files == (str(tmp_path / "liv.toml"), str(tmp_path / "keys.toml"))
