"""The handle of an autoencoder's decoder in the C runtime, through which training refines codes."""

import numpy as np

from halfhash.bindings._native.encoder import Codes, Encoder, Rows, row_arguments
from halfhash.bindings._native.kernels import cpu_mask
from halfhash.bindings._native.runtime import ffi, lib


class Decoder:
    """Prepares the decoder of an encoder's model. Threads can share it."""

    def __init__(self, encoder: Encoder) -> None:
        assert encoder.has_decoder
        self._encoder, cpu = encoder, cpu_mask()
        self._memory = ffi.new("uint8_t[]", lib.glue_decoder_size(encoder.model, cpu))
        self._handle = lib.glue_decoder_init(self._memory, encoder.model, cpu)

    def refine(self, rows: Rows) -> Codes:
        """The codes that a Euclidean index stores for a finite, 2-D result of `as_rows`."""
        model = self._encoder.model
        codes = np.empty((len(rows), self._encoder.n_bytes), np.uint8)
        work = ffi.new("uint8_t[]", lib.glue_decoder_work_size(model))
        target = ffi.from_buffer("uint8_t[]", codes)
        lib.glue_refine(self._handle, model, work, *row_arguments(rows), target)
        return codes
