# cython: language_level=3
"""The fast path of `Model.encode`. For a few rows, cffi's overhead would be most of the time."""

cimport numpy as np
from libc.stdint cimport uint8_t, uintptr_t

np.import_array()

# glue_encode of glue.h
ctypedef int (*Encode)(const void *, int, const void *, size_t, size_t, uint8_t *) noexcept nogil


cdef int type_number(np.ndarray rows) noexcept:
    """The number that glue.h gives the rows' type, or -1."""
    cdef int number = np.PyArray_TYPE(rows) if np.PyArray_ISNOTSWAPPED(rows) else np.NPY_NOTYPE
    return (
        0 if number == np.NPY_UINT8
        else 1 if number == np.NPY_INT8
        else 2 if number == np.NPY_INT16
        else 3 if number == np.NPY_FLOAT32
        else -1
    )


cdef class Shortcut:
    """Holds the addresses of `glue_encode` and of an encoder, which must outlive it."""

    cdef Encode call
    cdef const void *encoder
    cdef Py_ssize_t n_features, n_bytes, max_bytes

    def __init__(self, uintptr_t call, uintptr_t encoder, n_features, n_bytes, max_bytes):
        self.call, self.encoder = <Encode>call, <const void *>encoder
        self.n_features, self.n_bytes, self.max_bytes = n_features, n_bytes, max_bytes

    def encode(self, np.ndarray rows not None, /):
        """The codes of a small, contiguous, finite array of a runtime type, and otherwise None."""
        cdef int row_type = type_number(rows), ndim = rows.ndim, failed
        if row_type < 0 or ndim not in (1, 2) or rows.shape[ndim - 1] != self.n_features:
            return None
        if not np.PyArray_IS_C_CONTIGUOUS(rows) or np.PyArray_NBYTES(rows) > self.max_bytes:
            return None
        cdef np.npy_intp[2] shape = [rows.shape[0] if ndim == 2 else 1, self.n_bytes]
        cdef np.ndarray codes = np.PyArray_SimpleNew(ndim, &shape[2 - ndim], np.NPY_UINT8)
        with nogil:
            failed = self.call(self.encoder, row_type, rows.data, shape[0], 0, <uint8_t *>codes.data)
        return None if failed else codes
