"""Fuzz the TER tokeniser against sacreBLEU's, and the search behind it, with atheris.

fuzz/run.sh starts it.

The first byte chooses the options. The rest is a hypothesis, a tab and a reference.
"""

import sys
from array import array

import atheris
import sacrebleu

from fastnoise._core import ter as core
from fastnoise.metrics.ter_base import Options

SETTINGS = [Options(*(bool(number >> bit & 1) for bit in range(4))) for number in range(16)]
PEERS = [sacrebleu.TER(**options._asdict()) for options in SETTINGS]
# Half of the inputs draw on these pieces, which random bytes would seldom form.
PIECES = [
    *"ab S1.,-'(&;\t\nΣİȺ\u0301\xa0\u2028中。（𐐀",
    *[" a", " b", " c", "'s", "&amp;", "&quot;", "lt;", "gt;", "\n-", " x" * 30],
]
PEER_WORDS = 12  # sacreBLEU is too slow to check the edits of longer segments


def words(text: bytes, setting: int, is_reference: bool) -> list[str] | None:
    """The core's words, checked; None for text that both sides find not to be UTF-8."""
    try:
        found = [word.decode() for word in core.words(text, SETTINGS[setting], is_reference)]
    except core.SegmentError as error:
        too_long = error.args[2]
        assert too_long or text.decode(errors="ignore").encode() != text
        return None
    expected = text.decode()
    for _ in range(1 + is_reference):
        expected = PEERS[setting]._preprocess_segment(expected)
    assert found == expected.split()
    return found


@atheris.instrument_func
def check(data: bytes) -> None:
    if not data:
        return
    setting, text = data[0] & 15, data[1:]
    if data[0] & 16:
        text = "".join(PIECES[byte % len(PIECES)] for byte in text).encode()
    hypothesis, _, reference = text.partition(b"\t")
    hyp, ref = words(hypothesis, setting, False), words(reference, setting, True)
    if hyp is None or ref is None:
        return
    parts = [hypothesis + core.END, reference + core.END]
    records = core.score(parts, 1, SETTINGS[setting], True, core.END)
    edits, insertions, deletions, substitutions, shifts, ref_words, _ = array("i", records)
    assert min(insertions, deletions, substitutions, shifts) >= 0
    assert edits == insertions + deletions + substitutions + shifts
    assert (ref_words, insertions - deletions) == (len(ref), len(hyp) - len(ref))
    assert core.format_rows(records, b"\0") == str(edits).encode()
    if len(hyp) + len(ref) <= PEER_WORDS:
        peer = PEERS[setting].sentence_score(hypothesis.decode(), [reference.decode()])
        assert edits == peer.num_edits


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
