"""The spare checkpoint beside the drafts that Marian writes and renames while it saves."""

import zipfile

import pytest

from marian_runner.spare import Spare

FILES = ["model.npz", "model.npz.best-bleu.npz", "model.npz.optimizer.npz"]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("state", ["empty", "renamed since the listing"])
def test_a_draft_is_no_part_of_a_checkpoint(tmp_path, name, state):
    for each in FILES:
        zipfile.ZipFile(tmp_path / each, "w").close()
    draft = tmp_path / f"{name}$$"
    draft.touch() if state == "empty" else draft.symlink_to("gone")
    spare = Spare(tmp_path)
    spare.restore()
    spare.renew()
    assert sorted(path.name for path in (tmp_path / "spare").iterdir()) == FILES
