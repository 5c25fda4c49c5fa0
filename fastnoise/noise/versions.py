"""The noise versions. src/common/versions.pxd has the rules that tell them apart."""

from fastnoise.errors import UsageError

NOISE_VERSIONS = (1, 2)
"""A change to the bytes that some settings give adds a version, and keeps the older ones."""

NEWEST_VERSION = NOISE_VERSIONS[-1]
"""New work uses this one. Work that exists keeps the version that it was begun with."""


def check_version(version: object) -> None:
    if version not in NOISE_VERSIONS:
        raise UsageError(
            f"This release has no noise version {version!r}; its newest is {NEWEST_VERSION}."
        )
