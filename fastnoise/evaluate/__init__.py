"""Measure how much noise changes the output of translation systems, and compare them."""

from fastnoise.evaluate.chat import Chat
from fastnoise.evaluate.command import Command
from fastnoise.evaluate.gate import Gate, Limit
from fastnoise.evaluate.huggingface import HuggingFace
from fastnoise.evaluate.judge import Judge
from fastnoise.evaluate.marian import Marian
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.run import costs, evaluate
from fastnoise.evaluate.saved import Saved
from fastnoise.evaluate.sets import NoisySets
from fastnoise.evaluate.systems import Function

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
