"""Two things that graphot relies on and that its libraries do not promise."""

import numba
import numpy as np
import pynini
import pytest

from graphot.engine.jit import kernel
from graphot.engine.openfst import write_states


def test_kernels_are_compiled_without_numbas_runtime():
    """If this fails, numba has dropped its option `_nrt`, and every kernel is several times slower."""

    def allocating(size):
        return np.zeros(size).sum()

    assert numba.njit(allocating)(3) == 0
    with pytest.raises(numba.TypingError, match="zeros"):
        kernel(allocating)(3)


def test_openfst_lays_out_its_states_as_we_write_them():
    """If this fails, OpenFst's binary vector format has changed, and engine/openfst.py must follow it."""
    fst = pynini.Fst("log64")
    fst.add_states(2)
    fst.set_start(0)
    fst.set_final(1)
    fst.add_arc(0, pynini.Arc(3, 4, pynini.Weight("log64", 5), 1))
    body = np.empty(2 * 4 + 5, np.int32)
    weights, finals = np.array([5.0]).view(np.int32), np.array([np.inf, 0.0]).view(np.int32)
    write_states(np.array([[0, 3, 4, 1]], np.int32), weights, finals, np.zeros(2, np.int64), body)
    assert fst.write_to_string().endswith(body.tobytes())
