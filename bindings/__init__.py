"""The C runtime in Python: the model, its file format, keypoints and code search.

These names are for halfhash's other packages. Users import from `halfhash` itself.
"""

from halfhash.bindings._arrays import as_plain as as_plain
from halfhash.bindings._codes import as_codes as as_codes
from halfhash.bindings._diagnostics import bit_balance as bit_balance
from halfhash.bindings._diagnostics import random_rows as random_rows
from halfhash.bindings._finding_stages import finding_stages as finding_stages
from halfhash.bindings._format.decoder import pack_decoder as pack_decoder
from halfhash.bindings._format.file import serialise as serialise
from halfhash.bindings._format.kinds import Bits as Bits
from halfhash.bindings._format.kinds import HalfBits as HalfBits
from halfhash.bindings._format.kinds import Indices as Indices
from halfhash.bindings._format.kinds import KernelBits as KernelBits
from halfhash.bindings._format.kinds import LinearBits as LinearBits
from halfhash.bindings._format.kinds import SineBits as SineBits
from halfhash.bindings._format.limits import MAX_BITS as MAX_BITS
from halfhash.bindings._format.limits import check_bits as check_bits
from halfhash.bindings._format.limits import check_features as check_features
from halfhash.bindings._format.limits import check_weights_size as check_weights_size
from halfhash.bindings._format.magic import check_replaces_own_kind as check_replaces_own_kind
from halfhash.bindings._format.magic import kind_of_file as kind_of_file
from halfhash.bindings._format.magic import with_article as with_article
from halfhash.bindings._format.spec import PIXELS as PIXELS
from halfhash.bindings._format.spec import Spec as Spec
from halfhash.bindings._gallery import Gallery as Gallery
from halfhash.bindings._geometry import find_homography as find_homography
from halfhash.bindings._index import Index as Index
from halfhash.bindings._keypoints import Keypoints as Keypoints
from halfhash.bindings._keypoints import extract as extract
from halfhash.bindings._keypoints import extraction_stages as extraction_stages
from halfhash.bindings._keypoints import pixel_model as pixel_model
from halfhash.bindings._model import Model as Model
from halfhash.bindings._model import check_model as check_model
from halfhash.bindings._model import load as load
from halfhash.bindings._native.decoder import Decoder as Decoder
from halfhash.bindings._native.device_memory import gallery_memory as gallery_memory
from halfhash.bindings._native.device_memory import index_memory as index_memory
from halfhash.bindings._native.encoder import RUNTIME_TYPES as RUNTIME_TYPES
from halfhash.bindings._native.encoder import Rows as Rows
from halfhash.bindings._native.extractor import STAGES as STAGES
from halfhash.bindings._native.gallery import FIND_STAGES as FIND_STAGES
from halfhash.bindings._native.gallery import MAX_PICTURE_KEYPOINTS as MAX_PICTURE_KEYPOINTS
from halfhash.bindings._native.kernels import CPU_FEATURES as CPU_FEATURES
from halfhash.bindings._native.kernels import available_kernels as available_kernels
from halfhash.bindings._rows import as_rows as as_rows
from halfhash.bindings._rows import non_finite_error as non_finite_error
from halfhash.bindings._saved import Saved as Saved
from halfhash.bindings._saved import load_any as load_any
from halfhash.bindings._search import knn as knn
from halfhash.bindings._search import match as match
from halfhash.bindings._search import within as within
from halfhash.bindings._sighting import Sighting as Sighting
