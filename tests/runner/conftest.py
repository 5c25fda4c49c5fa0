import pytest

from marian_cases import DEV, TRAIN, need_marian, toy_training
from marian_runner import learn_vocabulary


@pytest.fixture(scope="session")
def vocabulary(tmp_path_factory):
    need_marian()
    path = tmp_path_factory.mktemp("vocabulary") / "with space" / "toy vocabulary.spm"
    learn_vocabulary(TRAIN, path, 200)
    return path


@pytest.fixture(scope="session")
def trained(tmp_path_factory, vocabulary):
    """The folder of a model that has learnt the toy grammar. Its path has spaces."""
    folder = tmp_path_factory.mktemp("model") / "my jūra model"
    toy_training(folder, vocabulary, {"after": "1000u"}, valid=DEV).run()
    return folder
