import re

import pytest

from fastnoise import UsageError
from fastnoise.noise.languages import language_codes, load_language, resolve_code
from support import need


@pytest.mark.parametrize(
    ("codes", "language", "script"),
    [
        ("zh ZH zho chi cmn zho_Hans ZHO_HANS zh-CN zh_CN.UTF-8 Chinese CHINESE", "zh", "Hans"),
        ("zho_Hant zh-TW zh_hk zh-Hant-HK", "zh", "Hant"),
        ("ja jpn jpn_Jpan ja-JP japanese", "ja", "Jpan"),
        ("sr srp_Cyrl sr-RS Serbian", "sr", "Cyrl"),
        ("sr-Latn srp_Latn sr-Latn-RS sr_RS@latin sh", "sr", "Latn"),
        ("de ger deu de_DE@euro", "de", "Latn"),
        ("ga gle Irish", "ga", "Latn"),
        ("no nor nob_Latn", "nb", "Latn"),
    ],
)
def test_every_usual_form_resolves_alike(codes, language, script):
    resolved = [resolve_code(code) for code in codes.split()]
    assert {(each.language, each.script) for each in resolved} == {(language, script)}


@pytest.mark.parametrize("code", ["", "xx", "chinse", "und", "-zh", "target"])
def test_an_unknown_code_gives_none(code):
    assert resolve_code(code) is None


@pytest.mark.parametrize(
    "tag", ["no-nyn", "no-bok", "zh-yue", "zh-cmn-Hant", "sr-ME", "pa-PK", "az-IR"]
)
def test_an_extended_or_regional_tag_resolves_as_in_langcodes(tag):
    expected = need("langcodes").Language.get(tag).maximize()
    assert resolve_code(tag)[:2] == (expected.language, expected.script)


def test_a_region_that_changes_the_script_in_langcodes_changes_it_here():
    likely = need("langcodes.data_dicts").LIKELY_SUBTAGS
    shipped = {code for code in language_codes() if code in likely}
    tags = [tag for tag in likely if re.fullmatch(r"\w+-[A-Z]{2}", tag) and tag[:-3] in shipped]
    assert len(tags) > 30
    assert {tag: resolve_code(tag).script for tag in tags} == {
        tag: likely[tag].split("-")[1] for tag in tags
    }


@pytest.mark.parametrize("tag", ["pa-PK", "az-IR", "zh-hakka", "zh-min-nan", "zh-xyz"])
def test_a_tag_without_a_language_file_is_refused(tag):
    with pytest.raises(UsageError):
        load_language(tag)
