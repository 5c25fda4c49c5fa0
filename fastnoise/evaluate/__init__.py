"""Measure how much noise changes the output of translation systems, and compare them."""

from fastnoise.evaluate.command import Command
from fastnoise.evaluate.marian import Marian
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.run import evaluate
from fastnoise.evaluate.saved import Saved
from fastnoise.evaluate.sets import NoisySets
from fastnoise.evaluate.systems import Function

__all__ = ["Command", "Function", "Marian", "NoisySets", "Results", "Saved", "evaluate"]
