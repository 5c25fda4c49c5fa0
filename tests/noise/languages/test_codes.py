import pytest

from fastnoise.noise.languages import resolve_code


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
