# cython: language_level=3, boundscheck=False, wraparound=False
"""Score one tile of candidate bits at a time, without the GIL. See native/jsd.h."""

import numpy as np

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t


cdef extern from "jsd.h" nogil:
    enum:
        TILE_LANES, TILE_RUNS

    ctypedef enum cpu_isa:
        pass

    ctypedef struct bit_tile:
        const uint8_t *bits
        size_t stride
        const int16_t *left
        const int16_t *right
        int runs
        const int8_t *left_bytes
        const int8_t *right_bytes

    ctypedef struct jsd_step:
        pass

    ctypedef struct jsd_cells:
        const int32_t *rows
        const jsd_step *steps
        size_t n_steps
        const int64_t *n_log_n

    cpu_isa jsd_best_isa()
    void jsd_gains(cpu_isa, const bit_tile *, const jsd_cells *, int64_t *gains)
    void jsd_ones(cpu_isa, const bit_tile *, const int32_t *rows, int32_t n, int64_t *ones)
    void jsd_ranks(cpu_isa, const float *values, int n, int16_t *ranks)


LANES, RUNS = TILE_LANES, TILE_RUNS


def best_isa():
    return <int>jsd_best_isa()


def ranks(const float[:, ::1] values, int isa):
    result = np.empty((values.shape[0], values.shape[1]), np.int16)
    cdef int16_t[:, ::1] out = result
    cdef Py_ssize_t row
    with nogil:
        for row in range(values.shape[0]):
            jsd_ranks(<cpu_isa>isa, &values[row, 0], values.shape[1], &out[row, 0])
    return result


cdef class _TileScorer:
    cdef readonly Py_ssize_t n_rows
    cdef int32_t[::1] rows
    cdef cpu_isa isa

    def pairs(self, left, int first, right, int64_t[:, ::1] out):
        cdef bit_tile tile = bit_tile(NULL, 0, NULL, NULL, out.shape[0], NULL, NULL)
        if left.itemsize == 1:
            tile.left_bytes, tile.right_bytes = _bytes(left) + first, _bytes(right)
        else:
            tile.left, tile.right = _words(left) + first, _words(right)
        with nogil:
            self.score(&tile, &out[0, 0])

    def bits(self, const uint8_t[:, ::1] bits, Py_ssize_t first, int64_t[:, ::1] out):
        cdef bit_tile tile = bit_tile(
            &bits[0, first * 8], bits.shape[1], NULL, NULL, out.shape[0], NULL, NULL
        )
        with nogil:
            self.score(&tile, &out[0, 0])

    cdef void score(self, const bit_tile *tile, int64_t *out) noexcept nogil:
        pass


cdef const int8_t *_bytes(const int8_t[:, ::1] block) noexcept:
    return &block[0, 0]


cdef const int16_t *_words(const int16_t[:, ::1] block) noexcept:
    return &block[0, 0]


cdef class Counter(_TileScorer):
    def __init__(self, rows, int isa):
        self.rows, self.n_rows, self.isa = rows.astype(np.int32), len(rows), <cpu_isa>isa

    cdef void score(self, const bit_tile *tile, int64_t *out) noexcept nogil:
        jsd_ones(self.isa, tile, &self.rows[0], self.n_rows, out)


cdef class Scorer(_TileScorer):
    cdef int32_t[:, ::1] steps
    cdef Py_ssize_t n_steps
    cdef const int64_t[::1] n_log_n

    def __init__(
        self,
        const Py_ssize_t[::1] rows,
        const Py_ssize_t[::1] classes,
        const Py_ssize_t[::1] cells,
        double min_size,
        const int64_t[::1] n_log_n,
        int isa,
    ):
        self.n_log_n, self.isa = n_log_n, <cpu_isa>isa
        self.rows = np.empty(len(rows), np.int32)
        self.steps = np.empty((len(rows), 2), np.int32)
        cdef Py_ssize_t start = 0, end
        while start < cells.shape[0]:
            end = _end_of_run(&cells[0], start, cells.shape[0])
            # A cell may be one row with its several tags, which no bit can split.
            if end - start >= min_size and _end_of_run(&rows[0], start, end) < end:
                self.add_cell(&rows[start], &classes[start], end - start)
            start = end

    cdef void add_cell(self, const Py_ssize_t *rows, const Py_ssize_t *classes, Py_ssize_t n):
        # A class of one row has no entropy, so such rows go last and are only counted.
        cdef Py_ssize_t cell_end = self.n_rows + n, alone = cell_end, start = 0, end, k
        while start < n:
            end = _end_of_run(classes, start, n)
            if end - start == 1:
                alone -= 1
                self.rows[alone] = rows[start]
            else:
                for k in range(end - start):
                    self.rows[self.n_rows + k] = rows[start + k]
                self.add_step(self.n_rows + end - start, False)
            start = end
        self.add_step(cell_end, True)

    cdef void add_step(self, Py_ssize_t end, bint closes_cell):
        self.steps[self.n_steps, 0], self.steps[self.n_steps, 1] = end, closes_cell
        self.n_steps += 1
        self.n_rows = end

    cdef void score(self, const bit_tile *tile, int64_t *out) noexcept nogil:
        cdef jsd_cells cells = jsd_cells(
            &self.rows[0], <const jsd_step *>&self.steps[0, 0], self.n_steps, &self.n_log_n[0]
        )
        jsd_gains(self.isa, tile, &cells, out)


cdef Py_ssize_t _end_of_run(const Py_ssize_t *keys, Py_ssize_t start, Py_ssize_t limit) noexcept:
    cdef Py_ssize_t end = start + 1
    while end < limit and keys[end] == keys[start]:
        end += 1
    return end
