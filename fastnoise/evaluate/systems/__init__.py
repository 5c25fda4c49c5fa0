"""The kinds of system. Each is a module with a subclass of System.

A kind in `KINDS` also has a command-line option, which its class declares.
"""

from fastnoise.errors import UsageError
from fastnoise.evaluate.systems.base import System
from fastnoise.evaluate.systems.chat import Chat
from fastnoise.evaluate.systems.command import Command
from fastnoise.evaluate.systems.function import Function, Translate
from fastnoise.evaluate.systems.huggingface import HuggingFace
from fastnoise.evaluate.systems.marian import Marian
from fastnoise.evaluate.systems.saved import Saved
from fastnoise.evaluate.texts import check_name

KINDS: tuple[type[System], ...] = (Command, Marian, HuggingFace, Chat, Saved)

AnySystem = System | Translate | str


def as_system(name: str, system: AnySystem) -> System:
    check_name(name, "a system")
    if isinstance(system, System):
        return system
    if isinstance(system, str):
        return Command(system)
    if callable(system):
        return Function(system)
    raise UsageError(f"The system {name!r} must be a command, a function or saved translations.")
