"""Measure how much noise changes the output of translation systems, and compare them."""

from fastnoise.evaluate.gate.gate import Gate, Limit
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.run import costs, evaluate
from fastnoise.evaluate.scoring.judge import Judge
from fastnoise.evaluate.sets import NoisySets
from fastnoise.evaluate.systems.chat import Chat
from fastnoise.evaluate.systems.command import Command
from fastnoise.evaluate.systems.function import Function
from fastnoise.evaluate.systems.huggingface import HuggingFace
from fastnoise.evaluate.systems.marian import Marian
from fastnoise.evaluate.systems.saved import Saved

__all__ = [
    "Chat",
    "Command",
    "Function",
    "Gate",
    "HuggingFace",
    "Judge",
    "Limit",
    "Marian",
    "NoisySets",
    "Results",
    "Saved",
    "costs",
    "evaluate",
]
