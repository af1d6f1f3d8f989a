"""Learn a `Model` from arrays, with `train` or with a method's scikit-learn transformer.

The names outside `__all__` are for halfhash's other packages.
"""

from halfhash.trainer._autoencoder import Autoencoder
from halfhash.trainer._base import Hasher as Hasher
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
from halfhash.trainer._registry import DEFAULT_METHOD as DEFAULT_METHOD
from halfhash.trainer._registry import METHODS as METHODS
from halfhash.trainer._sdh import SDH
from halfhash.trainer._sh import SH
from halfhash.trainer._train import configure as configure
from halfhash.trainer._train import fit_model as fit_model
from halfhash.trainer._train import train

__all__ = [
    "BRE",
    "BSH",
    "CCAITQ",
    "COSDISH",
    "ITQ",
    "JSD",
    "KSH",
    "LFH",
    "LSH",
    "NSH",
    "SDH",
    "SH",
    "Autoencoder",
    "HalfJSD",
    "HalfRank",
    "RandomHalf",
    "train",
]

# Pickles record `__module__`, so this makes them name the public path. Those of release 1 name
# each method's own file, such as `_itq`, so those files must keep their names.
for _name in __all__:
    globals()[_name].__module__ = __name__
