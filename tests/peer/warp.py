"""Prints the microseconds that dtaidistance's C code takes for one DTW of FRAMES by FRAMES, in DIMENSIONS."""

import sys
import timeit

import numpy
from dtaidistance import dtw_ndim

WORDS = 32
ROUNDS = 300


def microseconds(frames: int, dimensions: int) -> float:
    words = numpy.random.default_rng(1).standard_normal((WORDS, frames, dimensions))
    words /= numpy.linalg.norm(words, axis=2, keepdims=True)

    def all_pairs() -> None:
        """One call, so that Python's own time does not count."""
        dtw_ndim.distance_matrix(words, ndim=dimensions, use_c=True, parallel=False, compact=True)

    return min(timeit.repeat(all_pairs, number=1, repeat=ROUNDS)) / (WORDS * (WORDS - 1) / 2) * 1e6


if __name__ == "__main__":
    print(microseconds(int(sys.argv[1]), int(sys.argv[2])))
