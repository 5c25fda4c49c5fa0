"""A path picks the turns of a chat by their role, in JSON Lines and Parquet alike."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastnoise import DataError, Noiser
from fastnoise.augment import augment_files, noise_file
from noise_cases import noiser, sentences
from record_cases import read_records, write_records

pytestmark = [pytest.mark.core, pytest.mark.usefixtures("in_tmp_path")]
USERS = "messages[role=user].content"
turns = st.fixed_dictionaries(
    {
        "role": st.sampled_from(["system", "user", "assistant", "User"]),
        "content": sentences | st.none(),
    }
)


def chat(*roles):
    return {"messages": [{"role": role, "content": "zaļā jūra"} for role in roles]}


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(st.lists(turns, max_size=5), max_size=8))
def test_only_the_picked_turns_change_and_the_first_gets_its_lines_noise(chats):
    records = [chat("user"), *({"messages": it} for it in chats)]
    made = []
    for suffix in ("jsonl", "parquet"):
        write_records(f"a.{suffix}", records)
        stats = augment_files(noiser(), f"a.{suffix}", f"b.{suffix}", field=USERS, tag_field="tag")
        made.append((read_records(f"b.{suffix}"), stats["types"], stats["changed"]))
    assert made[0] == made[1]
    for index, (clean, noisy) in enumerate(zip(records, made[0][0][1::2], strict=True)):
        pairs = list(zip(clean["messages"], noisy["messages"], strict=True))
        picked = [
            (old, new) for old, new in pairs if old["role"] == "user" and old["content"] is not None
        ]
        assert all(old == new for old, new in pairs if (old, new) not in picked)
        assert all(new["content"] == noiser()(old["content"], index) for old, new in picked[:1])


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_a_star_picks_every_turn_and_equal_turns_get_noise_of_their_own(suffix):
    write_records(f"a.{suffix}", [chat(*["user", "assistant"] * 10)])
    for field in ("messages[*].content", "messages[role=*].content", "messages.*.content"):
        noise_file(Noiser("lv", "confuse-letters"), f"a.{suffix}", f"b.{suffix}", field=field)
        texts = {turn["content"] for turn in read_records(f"b.{suffix}")[0]["messages"]}
        assert "zaļā jūra" not in texts
        assert len(texts) > 10


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize(
    ("field", "problem"),
    [
        ("messages.1.content", r"role .* varies .*messages\[role=user\]\.content"),
        ("messages[role=usr].content", "picks no text"),
    ],
)
def test_a_path_that_would_miss_the_users_turns_is_refused(suffix, field, problem):
    write_records(f"a.{suffix}", [chat("system", "user", "assistant"), chat("user", "assistant")])
    with pytest.raises(DataError, match=problem):
        noise_file(noiser(), f"a.{suffix}", f"b.{suffix}", field=field)
    assert not Path(f"b.{suffix}").exists()


def test_the_role_may_follow_the_text_and_the_log_tells_the_turns_apart():
    record = {"messages": [{"content": text, "role": "user"} for text in ("ā", "zē")]}
    write_records("a.jsonl", [record])
    noise_file(Noiser("lv", "latinize"), "a.jsonl", "b.jsonl", field=USERS, edits="log")
    assert [turn["content"] for turn in read_records("b.jsonl")[0]["messages"]] == ["a", "ze"]
    edits = map(json.loads, Path("log").read_text("utf-8").splitlines())
    assert [(it["line"], it.get("item"), it["offset"]) for it in edits] == [(1, None, 0), (1, 2, 1)]
