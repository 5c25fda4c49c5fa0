"""The exceptions and the warning of marian_runner."""


class MarianError(Exception):
    """Marian failed, or would have failed silently. The message is one sentence."""


class SettingsChangedError(MarianError):
    """The folder holds a model trained on other data or with other settings."""


class MarianWarning(UserWarning):
    """Marian will run, but its result may mislead."""


def check_format(found: int, known: int, path: object) -> None:
    if found > known:
        raise MarianError(f"{path}: format {found} is newer than this release reads; upgrade it.")
