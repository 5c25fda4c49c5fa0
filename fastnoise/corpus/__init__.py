"""Corpora in any format, behind one interface."""

from fastnoise.corpus.base import Batch, Corpus
from fastnoise.corpus.opening import open_corpus, open_texts
from fastnoise.corpus.options import Options

__all__ = ["Batch", "Corpus", "Options", "open_corpus", "open_texts"]
