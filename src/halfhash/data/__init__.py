"""Read features and labels from files, or make them from photos."""

from halfhash.data._codes import check_codes_output as check_codes_output
from halfhash.data._codes import encode_into as encode_into
from halfhash.data._codes import save_codes as save_codes
from halfhash.data._codes import write_codes
from halfhash.data._colmap.pairs import Spilled as Spilled
from halfhash.data._colmap.pairs import match_all_pairs as match_all_pairs
from halfhash.data._colmap.pairs import spilling as spilling
from halfhash.data._colmap.photos import describe_photo as describe_photo
from halfhash.data._colmap.writers import WritePair as WritePair
from halfhash.data._colmap.writers import check_database_output as check_database_output
from halfhash.data._colmap.writers import database_copy as database_copy
from halfhash.data._colmap.writers import database_of_photos as database_of_photos
from halfhash.data._colmap.writers import match_list as match_list
from halfhash.data._formats.arrays import Rows as Rows
from halfhash.data._formats.arrays import split_key as split_key
from halfhash.data._formats.colmap import COLMAP_SUFFIXES as COLMAP_SUFFIXES
from halfhash.data._formats.colmap import Database as Database
from halfhash.data._formats.colmap import open_database as open_database
from halfhash.data._formats.errors import errors_with_filename as errors_with_filename
from halfhash.data._formats.image import PHOTO_SUFFIXES as PHOTO_SUFFIXES
from halfhash.data._ids import read_ids as read_ids
from halfhash.data._keypoint_files import KEYPOINT_SUFFIXES as KEYPOINT_SUFFIXES
from halfhash.data._keypoint_files import PhotoKeypoints as PhotoKeypoints
from halfhash.data._keypoint_files import check_keypoints_output as check_keypoints_output
from halfhash.data._keypoint_files import photo_names as photo_names
from halfhash.data._keypoint_files import save_keypoints as save_keypoints
from halfhash.data._keypoints import MAX_SIDE as MAX_SIDE
from halfhash.data._keypoints import SIFT_FEATURES as SIFT_FEATURES
from halfhash.data._keypoints import detect_sift as detect_sift
from halfhash.data._keypoints import shrink_for_sift as shrink_for_sift
from halfhash.data._labelled import is_table as is_table
from halfhash.data._labelled import read_labelled as read_labelled
from halfhash.data._read import READERS as READERS
from halfhash.data._read import open_rows as open_rows
from halfhash.data._read import read
from halfhash.data._sample import SAMPLE_FILE as SAMPLE_FILE
from halfhash.data._sample import SAMPLE_PHOTO as SAMPLE_PHOTO
from halfhash.data._sample import Sample as Sample
from halfhash.data._sample import load_sample as load_sample
from halfhash.data._tracks.from_colmap import tracks_from_colmap
from halfhash.data._tracks.from_photos import photo_files as photo_files
from halfhash.data._tracks.from_photos import tracks_from_photos
from halfhash.data._tracks.synthesis import Tracks as Tracks
from halfhash.data._tracks.synthesis import make_tracks as make_tracks
from halfhash.data._tracks.views import ViewSettings as ViewSettings

# The other names above are for halfhash's own packages, scripts and benchmarks.
__all__ = ["read", "tracks_from_colmap", "tracks_from_photos", "write_codes"]
