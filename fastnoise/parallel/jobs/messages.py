"""Pickling of the call that is sent to a job, and of the outcome that comes back."""

import os
import pickle
import sys
import traceback
import warnings
from collections.abc import Callable

from fastnoise.errors import FastnoiseError


def pack_call(call: Callable[[], object]) -> bytes:
    """Pickle a call with the search path that unpickling it will need."""
    return pickle.dumps(([os.path.abspath(entry) for entry in sys.path], pickle.dumps(call)))


def answer(packed: bytes) -> bytes:
    """Make the call in this process, and pack its result or error with its warnings."""
    result, failure = None, None
    with warnings.catch_warnings(record=True) as caught:
        try:
            sys.path[:], call = pickle.loads(packed)
            result = pickle.dumps(pickle.loads(call)())
        except Exception as error:
            error.add_note(f"Raised in a job:\n{traceback.format_exc()}")
            failure = _portable(error)
    return pickle.dumps((result, failure, [(str(w.message), w.category) for w in caught]))


def pack_failure(error: Exception) -> bytes:
    return pickle.dumps((None, error, []))


def _portable(error: Exception) -> Exception:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return FastnoiseError(f"{type(error).__name__}: {error}")
    return error


def unpack_outcome(outcome: bytes) -> object:
    """Repeat a job's warnings here, then return its result or raise its error."""
    result, failure, caught = pickle.loads(outcome)
    for message, category in caught:
        warnings.warn(message, category, stacklevel=2)
    if failure is not None:
        raise failure
    return pickle.loads(result)
