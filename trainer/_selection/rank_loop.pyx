# cython: language_level=3, boundscheck=False, wraparound=False
"""Hard negatives, and the gains of a tile of candidates, without the GIL. See native/rank.h."""

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint32_t


cdef extern from "rank.h" nogil:
    enum:
        RANK_MAX_WEIGHT

    ctypedef enum cpu_isa:
        pass

    ctypedef struct bit_tile:
        const uint8_t *bits
        size_t stride
        const int16_t *left
        const int16_t *right
        int runs

    ctypedef struct rank_triplet:
        pass

    ctypedef struct rank_rows:
        const uint32_t *words
        size_t n_words
        size_t n_rows
        const int64_t *starts
        const int64_t *classes

    cpu_isa rank_best_isa()
    void rank_gains(cpu_isa, const bit_tile *, const rank_triplet *, size_t n, int64_t *gains)
    int64_t rank_nearest(cpu_isa, const rank_rows *, size_t anchor, size_t first, size_t pool)


MAX_WEIGHT = RANK_MAX_WEIGHT


def best_isa():
    return <int>rank_best_isa()


def nearest(
    const uint32_t[:, ::1] words,
    const int64_t[::1] starts,
    const int64_t[::1] classes,
    const int64_t[::1] anchors,
    const int64_t[::1] firsts,
    size_t pool,
    int64_t[::1] out,
    int isa,
):
    cdef rank_rows rows = rank_rows(
        &words[0, 0], words.shape[0], words.shape[1], &starts[0], &classes[0]
    )
    cdef Py_ssize_t k
    with nogil:
        for k in range(anchors.shape[0]):
            out[k] = rank_nearest(<cpu_isa>isa, &rows, anchors[k], firsts[k], pool)


cdef class TripletScorer:
    cdef readonly Py_ssize_t n_rows
    cdef const int32_t[:, ::1] triplets
    cdef cpu_isa isa

    def __init__(self, const int32_t[:, ::1] triplets, int isa):
        self.triplets = triplets
        self.isa = <cpu_isa>isa
        self.n_rows = triplets.shape[0]

    def pairs(self, const int16_t[:, ::1] left, int first, const int16_t[:, ::1] right, gains):
        self.score(bit_tile(NULL, 0, &left[0, first], &right[0, 0], len(gains)), gains)

    def bits(self, const uint8_t[:, ::1] bits, Py_ssize_t first, gains):
        self.score(bit_tile(&bits[0, first * 8], bits.shape[1], NULL, NULL, len(gains)), gains)

    cdef void score(self, bit_tile tile, int64_t[:, ::1] gains) noexcept:
        cdef const rank_triplet *triplets = <const rank_triplet *>&self.triplets[0, 0]
        with nogil:
            rank_gains(self.isa, &tile, triplets, self.n_rows, &gains[0, 0])
