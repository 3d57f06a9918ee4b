"""A binary heap of whole numbers in a fixed array. Numba's own heapq needs a slower list."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


def push(heap: Ints, size: int, key: int) -> None:
    """Add a key to a heap that holds `size` of them."""
    while size and heap[(size - 1) >> 1] > key:
        heap[size] = heap[(size - 1) >> 1]
        size = (size - 1) >> 1
    heap[size] = key


def replace_top(heap: Ints, size: int, key: int) -> None:
    """Drop the smallest of `size` keys, and add this one."""
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += heap[child] > heap[min(child + 1, size - 1)]
        if heap[child] >= key:
            break
        heap[at], at = heap[child], child
    heap[at] = key
