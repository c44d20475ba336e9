"""PyTorch and ONNX Runtime report a lack of memory as errors of other kinds, known only by their words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

# PyTorch's allocator, ONNX Runtime's arena, C++'s `new`, and ENOMEM from mapping a file. The GPU's memory is not meant.
ALLOCATION_FAILURE = re.compile("DefaultCPUAllocator|Failed to allocate memory|bad_alloc|Cannot allocate memory")


@contextmanager
def raising_memory_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if ALLOCATION_FAILURE.search(str(error)):
            raise MemoryError("There is not enough memory for the embedding model.") from error
        raise
