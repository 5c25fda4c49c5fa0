"""What each clue adds to the log odds that a candidate is meant, and not the word as it is typed.

scripts/fit_guess_weights.py prints them. One set serves all languages.
"""

WEIGHTS = {
    "bias": -1.00,
    "candidate's share": 0.64,
    "typed word's share": -0.16,
    "candidate is likelier": 0.39,
    "typed word is unknown": 0.46,
    "typed word is in the corpus": -1.26,
    "log has the candidate": 0.48,
    "log has too many of the word": 0.41,
    "error rate": 0.17,
    "size of the log": -0.23,
    "context": 0.41,
    "candidate suits the log": 1.20,
    "typed word suits the log": -0.48,
    "looks like a name": -1.40,
    "noise in the log": 0.52,
    "length": 1.52,
    "edits": 0.38,
    "further edits": 0.65,
    "only marks are lost": 2.16,
    "only vowels are lost": 0.52,
    "lost vowels": 0.87,
    "lost spaces": 1.73,
    "same last letter": 1.13,
    "cut short": 0.79,
    "usual misspelling": 2.65,
    "initials": 1.85,
}
