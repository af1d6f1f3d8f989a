"""Every method by name, for `train`, the command line, the tests and the benchmarks."""

from collections.abc import Callable

from halfhash.trainer._autoencoder import Autoencoder
from halfhash.trainer._base import Hasher
from halfhash.trainer._bre import BRE
from halfhash.trainer._bsh import BSH
from halfhash.trainer._cca_itq import CCAITQ
from halfhash.trainer._cosdish import COSDISH
from halfhash.trainer._half_jsd import HalfJSD
from halfhash.trainer._half_rank import HalfRank
from halfhash.trainer._itq import ITQ
from halfhash.trainer._jsd import JSD
from halfhash.trainer._ksh import KSH
from halfhash.trainer._lfh import LFH
from halfhash.trainer._lsh import LSH
from halfhash.trainer._nsh import NSH
from halfhash.trainer._random_half import RandomHalf
from halfhash.trainer._sdh import SDH
from halfhash.trainer._sh import SH

# Each factory makes an estimator with default parameters. Methods are shown in this order.
_FACTORIES: list[Callable[[], Hasher]] = [
    HalfRank,
    RandomHalf,
    HalfJSD,
    LSH,
    lambda: JSD(LSH()),
    ITQ,
    lambda: JSD(ITQ()),
    SH,
    lambda: JSD(SH()),
    BRE,
    lambda: JSD(BRE()),
    KSH,
    lambda: JSD(KSH()),
    CCAITQ,
    SDH,
    BSH,
    LFH,
    COSDISH,
    NSH,
    Autoencoder,
]
METHODS = {make()._method: make for make in _FACTORIES}
DEFAULT_METHOD = "half-rank"
