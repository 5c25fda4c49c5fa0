"""Feature weights for the log odds that a candidate was meant rather than the typed word.

scripts/fit_guess_weights.py prints them. One set serves all languages.
"""

WEIGHTS = {
    "bias": -0.94,
    "candidate's share": 0.64,
    "typed word's share": -0.16,
    "candidate is likelier": 0.39,
    "typed word is unknown": 0.46,
    "typed word is in the corpus": -1.28,
    "log has the candidate": 0.50,
    "log has too many of the word": 0.39,
    "error rate": 0.17,
    "size of the log": -0.24,
    "context": 0.42,
    "candidate suits the log": 1.14,
    "typed word suits the log": -0.46,
    "looks like a name": -1.36,
    "noise in the log": 0.48,
    "length": 1.53,
    "edits": 0.38,
    "further edits": 0.67,
    "only marks are lost": 2.16,
    "only vowels are lost": 0.56,
    "lost vowels": 0.84,
    "lost spaces": 1.79,
    "same last letter": 1.12,
    "cut short": 0.78,
    "usual misspelling": 2.69,
    "initials": 1.84,
}
