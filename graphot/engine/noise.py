"""Random numbers inside kernels: SplitMix64 (Steele, Lea and Flood 2014) and the ziggurat (Marsaglia and Tsang 2000).

Evaluation noise is a third of all work on a small grammar when it comes from numpy's generators, which a kernel can
only reach through a function pointer. These are inlined.
"""

import math

import numpy as np

from graphot.engine.jit import inlined, routine, signed, unsigned

_TAIL = 3.6541528853610088
_AREA = 0.004928673233974655


def _layers() -> np.ndarray:
    """The half-widths of 256 layers of equal area under the normal curve, from the base (with its tail) to the peak."""
    widths = [_AREA / math.exp(-(_TAIL**2) / 2), _TAIL]
    while len(widths) < 256:
        widths.append(math.sqrt(-2 * math.log(_AREA / widths[-1] + math.exp(-(widths[-1] ** 2) / 2))))
    return np.array([*widths, 0.0])


_WIDTHS = _layers()


def generator(*seeds: int) -> np.random.Generator:
    """For random choices outside kernels."""
    return np.random.Generator(np.random.SFC64(seeds))


def stream(*seeds: int) -> np.ndarray:
    """A generator's state, in the first word. The other words keep two threads' states off one cache line."""
    return np.random.SeedSequence(seeds).generate_state(16, np.uint64)


@inlined
def _bits(rng: np.ndarray) -> np.uint64:
    rng[0] = bits = rng[0] + unsigned(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> unsigned(30))) * unsigned(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> unsigned(27))) * unsigned(0x94D049BB133111EB)
    return bits ^ (bits >> unsigned(31))


@inlined
def uniform(rng: np.ndarray) -> float:
    return signed(_bits(rng) >> unsigned(11)) * 2.0**-53


@inlined
def gaussian(rng: np.ndarray) -> float:
    """A point in a random layer. Nearly always it is under the next layer too, and so under the curve."""
    point = 0.0
    while not point:
        bits = _bits(rng)
        layer = bits & unsigned(255)
        point = (signed(bits) >> 11) * 2.0**-52 * _WIDTHS[layer]
        if abs(point) >= _WIDTHS[layer + unsigned(1)]:
            point = _at_the_edge(rng, signed(layer), point)
    return point


@routine
def _at_the_edge(rng: np.ndarray, layer: int, point: float) -> float:
    """The point if it is under the curve, one from the tail if it is in the base, and otherwise 0."""
    if layer:
        low, high = math.exp(-(_WIDTHS[layer] ** 2) / 2), math.exp(-(_WIDTHS[layer + 1] ** 2) / 2)
        return point if low + uniform(rng) * (high - low) < math.exp(-point * point / 2) else 0.0
    while True:
        beyond = -math.log(1 - uniform(rng)) / _TAIL
        if -2 * math.log(1 - uniform(rng)) > beyond * beyond:
            return math.copysign(_TAIL + beyond, point)
