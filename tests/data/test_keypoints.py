import cv2
import numpy as np
from skimage import data

import halfhash
from halfhash.data._keypoints import detect_sift


def test_a_large_grey_photo_gives_the_descriptors_of_opencv_alone(tmp_path):
    path = str(tmp_path / "a.jpg")
    cv2.imwrite(path, np.tile(data.camera()[100:250], 3))
    small = cv2.resize(cv2.imread(path, 0), (1024, 100), interpolation=cv2.INTER_AREA)
    expected = cv2.SIFT_create().detectAndCompute(small, None)[1]
    assert sorted(halfhash.data.read(path).tolist()) == sorted(expected.tolist())


def test_keypoints_are_opencvs_with_the_strongest_first():
    found, descriptors = cv2.SIFT_create().detectAndCompute(data.camera(), None)
    order = sorted(range(len(found)), key=lambda i: -found[i].response)
    keypoints = detect_sift(data.camera())
    assert keypoints.descriptors.dtype == np.uint8
    assert np.array_equal(keypoints.descriptors, descriptors[order])
    assert np.array_equal(keypoints.points, [found[i].pt for i in order])


def test_a_blank_image_has_no_keypoints():
    keypoints = detect_sift(np.zeros((64, 64), np.uint8))
    assert (keypoints.points.shape, keypoints.descriptors.shape) == ((0, 2), (0, 128))
