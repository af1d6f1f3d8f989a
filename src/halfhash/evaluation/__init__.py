"""Describe a model, and measure how good its codes are and how fast they are made."""

from halfhash._moved import alias_moved_modules
from halfhash.evaluation._baseline import Projection as Projection
from halfhash.evaluation._baseline import blas_kernel as blas_kernel
from halfhash.evaluation._baseline import openblas_kernels as openblas_kernels
from halfhash.evaluation._devices.emulation import count_instructions
from halfhash.evaluation._devices.report import INSTRUCTIONS as INSTRUCTIONS
from halfhash.evaluation._devices.report import Cost as Cost
from halfhash.evaluation._devices.report import DeviceReport, read_device_reports
from halfhash.evaluation._devices.report import KernelCosts as KernelCosts
from halfhash.evaluation._frame_time import ExtractionTime as ExtractionTime
from halfhash.evaluation._frame_time import FrameTime as FrameTime
from halfhash.evaluation._frame_time import RecognitionTime as RecognitionTime
from halfhash.evaluation._frame_time import extraction_time as extraction_time
from halfhash.evaluation._frame_time import recognition_time as recognition_time
from halfhash.evaluation._frame_time import time_extraction as time_extraction
from halfhash.evaluation._matches import Matches, match_files
from halfhash.evaluation._matches import check_matches_output as check_matches_output
from halfhash.evaluation._matches import match_images as match_images
from halfhash.evaluation._plots.devices import plot_devices
from halfhash.evaluation._plots.figures import check_picture_output as check_picture_output
from halfhash.evaluation._plots.figures import check_plot_output as check_plot_output
from halfhash.evaluation._plots.figures import new_figure as new_figure
from halfhash.evaluation._plots.photos import Panel as Panel
from halfhash.evaluation._plots.photos import draw_keypoints as draw_keypoints
from halfhash.evaluation._plots.photos import draw_sightings as draw_sightings
from halfhash.evaluation._plots.quality import plot_quality
from halfhash.evaluation._scores.image_pairs import TOLERANCE_PIXELS as TOLERANCE_PIXELS
from halfhash.evaluation._scores.image_pairs import Pair as Pair
from halfhash.evaluation._scores.image_pairs import Search as Search
from halfhash.evaluation._scores.image_pairs import View as View
from halfhash.evaluation._scores.image_pairs import score_pairs as score_pairs
from halfhash.evaluation._scores.matching import N_KEYPOINTS as N_KEYPOINTS
from halfhash.evaluation._scores.matching import Matching, matching, read_sequences
from halfhash.evaluation._scores.matching import check_takes_photos as check_takes_photos
from halfhash.evaluation._scores.neighbors import true_neighbors
from halfhash.evaluation._scores.retrieval import Codes as Codes
from halfhash.evaluation._scores.retrieval import Retrieval, retrieval
from halfhash.evaluation._scores.retrieval import score_codes as score_codes
from halfhash.evaluation._scores.sequence_files import PairFiles as PairFiles
from halfhash.evaluation._scores.sequence_files import find_pairs as find_pairs
from halfhash.evaluation._summary import Kind as Kind
from halfhash.evaluation._summary import Summary, summary
from halfhash.evaluation._timing import CodingTime, coding_time
from halfhash.evaluation._timing import RowTime as RowTime
from halfhash.evaluation._timing import best_batch_times as best_batch_times
from halfhash.evaluation._timing import cpu_name as cpu_name

# The other names above are for halfhash's own packages, scripts and benchmarks.
__all__ = [
    "CodingTime",
    "DeviceReport",
    "Matches",
    "Matching",
    "Retrieval",
    "Summary",
    "coding_time",
    "count_instructions",
    "match_files",
    "matching",
    "plot_devices",
    "plot_quality",
    "read_device_reports",
    "read_sequences",
    "retrieval",
    "summary",
    "true_neighbors",
]

# Pickles of release 1 name these modules.
_MOVED = {
    "_device_report": "_devices.report",
    "_matching": "_scores.matching",
    "_pair_score": "_scores.image_pairs",
    "_retrieval": "_scores.retrieval",
    "_sequences": "_scores.matching",
}
alias_moved_modules(__name__, _MOVED)
