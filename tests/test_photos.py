import struct
import sys
import zlib

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pillow_heif
import pytest
import tifffile
from skimage import data

from halfhash._photos import read_grey, read_photo
from halfhash._pixels import shrink, to_bytes

RGB = data.astronaut()[20:116, 150:278].copy()
RGB[0, :2] = [[0], [255]]
GREY = RGB[..., 1].copy()
INK = GREY > 128


def save(path, pixels, **options):
    PIL.Image.fromarray(pixels).save(path, **options)
    return path


def png(path, width, height, depth, colour_type, rows=b"", **chunks):
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    content = b"\x89PNG\r\n\x1a\n"
    for name, body in {"IHDR": header, **chunks, "IDAT": zlib.compress(rows), "IEND": b""}.items():
        named = name.encode() + body
        content += struct.pack(">I", len(body)) + named + struct.pack(">I", zlib.crc32(named))
    path.write_bytes(content)
    return path


def png16(path, samples, **chunks):
    colour_type = {1: 0, 2: 4, 3: 2, 4: 6}[np.atleast_3d(samples).shape[2]]
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples)
    return png(path, *samples.shape[1::-1], 16, colour_type, rows, **chunks)


def netpbm(path, samples, white=65535):
    header = f"P{samples.ndim + 3} {samples.shape[1]} {len(samples)} {white}\n"
    path.write_bytes(header.encode() + samples.astype(">u2" if white > 255 else "u1").tobytes())
    return path


def deepen(pixels, white):
    return np.rint(pixels * (white / 255)).astype(np.uint16)


def error(found, expected):
    assert (found.dtype, found.shape) == (np.uint8, expected.shape)
    return np.abs(found.astype(int) - expected).mean()


@pytest.mark.parametrize("suffix", ["png", "tif", "bmp", "ppm", "jp2"])
@pytest.mark.parametrize("pixels", [GREY, RGB], ids=["grey", "colour"])
def test_a_lossless_file_gives_its_pixels(tmp_path, suffix, pixels):
    assert error(read_photo(save(tmp_path / f"café 写真.{suffix}", pixels)), pixels) == 0


def test_grey_follows_the_runtimes_formula():
    expected = (RGB.astype(int) @ [77, 150, 29] + 128) // 256
    assert error(read_grey(PIL.Image.fromarray(RGB)), expected) == 0


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_a_photo_is_upright(tmp_path, suffix, orientation):
    exif = PIL.Image.Exif()
    exif[274] = orientation
    path = save(
        tmp_path / f"a.{suffix}", RGB, exif=exif, **{"quality": 95} if "p" in suffix else {}
    )
    # The EXIF standard says on which sides the first row and the first column are shown.
    shown = RGB.swapaxes(0, 1) if orientation > 4 else RGB
    shown = shown[:: -1 if orientation in (3, 4, 7, 8) else 1]
    shown = shown[:, :: -1 if orientation in (2, 3, 6, 7) else 1]
    assert error(read_photo(path), shown) < 4
    with PIL.Image.open(path) as image:
        assert error(read_photo(image), shown) < 4
        assert error(read_photo(PIL.ImageOps.exif_transpose(image)), shown) < 4


@pytest.mark.parametrize("exif", [b"Exif\0\0MM\0*\0\0\0\x08\xff\xff", b"Exif\0\0nonsense"])
@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_damaged_exif_is_ignored(tmp_path, suffix, exif):
    assert error(read_photo(save(tmp_path / f"a.{suffix}", GREY, exif=exif)), GREY) < 4


@pytest.mark.parametrize("n_bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("pixels", [GREY, RGB], ids=["grey", "colour"])
@pytest.mark.parametrize(
    "write",
    [
        png16,
        netpbm,
        tifffile.imwrite,
        lambda path, samples: tifffile.imwrite(path, samples, byteorder=">", rowsperstrip=7),
        lambda path, samples: tifffile.imwrite(path, samples, compression="zlib"),
        lambda path, samples: png16(path, np.dstack([samples, np.full(GREY.shape, 65535)])),
    ],
    ids=["png", "netpbm", "tiff", "big-endian tiff", "compressed tiff", "png with alpha"],
)
def test_any_depth_in_a_16_bit_file_gives_the_8_bit_photo(tmp_path, write, pixels, n_bits):
    write(tmp_path / "a", deepen(pixels, 2**n_bits - 1))
    assert (np.atleast_3d(read_photo(tmp_path / "a")) == np.atleast_3d(pixels)).all()
    with PIL.Image.open(tmp_path / "a") as image:
        assert (np.atleast_3d(read_photo(image)) == np.atleast_3d(pixels)).all()


@pytest.mark.parametrize(
    ("white", "options"),
    [(1023, {}), (1023, {"byteorder": ">"}), (65535, {}), (65535, {"compression": "zlib"})],
)
def test_a_tiff_may_hold_16_bit_colour_in_planes(tmp_path, white, options):
    planes = np.moveaxis(deepen(RGB, white), 2, 0)
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", **options)
    assert error(read_photo(tmp_path / "a.tif"), RGB) == 0


def test_planes_that_would_be_nearly_black_are_refused(tmp_path):
    planes = np.moveaxis(deepen(RGB, 1023), 2, 0)
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", compression="zlib")
    with pytest.raises(ValueError, match="at most 12 of their 16 bits"):
        read_photo(tmp_path / "a.tif")


@pytest.mark.parametrize("white", [100, 1000, 4095])
@pytest.mark.parametrize("pixels", [GREY // 8, RGB], ids=["dark grey", "colour"])
def test_maxval_is_white(tmp_path, pixels, white):
    found = read_photo(netpbm(tmp_path / "a", deepen(pixels, white), white))
    assert error(found, pixels) <= (1 if white < 255 else 0)


@pytest.mark.parametrize(
    "samples",
    [
        (GREY / 255).astype(np.float32),
        (GREY / 100).astype(np.float32),
        (GREY / 65535).astype(np.float32),
        (GREY / 127.5 - 1).astype(np.float32),
        GREY.astype(np.float32) * 16,
        GREY.astype(np.int16) * 8 - 1000,
        GREY.astype(np.int32) << 20,
    ],
)
@pytest.mark.parametrize("options", [{}, {"byteorder": ">", "compression": "zlib"}])
def test_floats_and_signed_numbers_fill_the_range(tmp_path, samples, options):
    tifffile.imwrite(tmp_path / "a.tif", samples, **options)
    assert error(read_photo(tmp_path / "a.tif"), GREY) == 0
    assert error(to_bytes(samples), GREY) == 0


def test_a_dim_float_image_stays_dim_and_nan_is_black():
    samples = np.array([[0.2, 0.4, np.nan, np.inf, -np.inf]])
    assert to_bytes(samples).tolist() == [[51, 102, 0, 255, 0]]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_tiff_may_have_white_at_zero(tmp_path, dtype):
    samples = ~deepen(GREY, np.iinfo(dtype).max).astype(dtype)
    tifffile.imwrite(tmp_path / "a.tif", samples, photometric="miniswhite")
    assert error(read_photo(tmp_path / "a.tif"), GREY) == 0


@pytest.mark.parametrize(("ink", "ground"), [(0, 255), (255, 0)])
@pytest.mark.parametrize("n_colours", [1, 3])
def test_a_drawing_held_in_alpha_is_visible(tmp_path, n_colours, ink, ground):
    pixels = np.dstack([np.full_like(GREY, ink)] * n_colours + [GREY // 2])
    expected = ground + (ink - ground) * (GREY // 2 / 255)
    assert error(read_grey(save(tmp_path / "a.png", pixels)), expected) < 0.01


def test_a_transparent_colour_becomes_the_ground(tmp_path):
    palette = PIL.Image.fromarray(INK.astype(np.uint8))
    palette.putpalette([0] * 6)
    palette.save(tmp_path / "palette.png", transparency=0)
    save(tmp_path / "grey.png", (~INK).astype(np.uint8), transparency=1)
    save(tmp_path / "rgb.png", np.dstack([~INK] * 3).astype(np.uint8), transparency=(1, 1, 1))
    png16(tmp_path / "grey16.png", ~INK, tRNS=b"\0\1")
    png16(tmp_path / "rgb16.png", np.dstack([~INK] * 3), tRNS=b"\0\1" * 3)
    for path in tmp_path.iterdir():
        assert error(read_grey(path), 255 * ~INK) == 0, path


@pytest.mark.parametrize("alpha", [0, 255])
def test_alpha_that_says_nothing_is_dropped(tmp_path, alpha):
    pixels = np.dstack([RGB, np.full_like(GREY, alpha)])
    assert error(read_photo(save(tmp_path / "a.png", pixels)), RGB) == 0


def test_cmyk_and_one_bit_photos(tmp_path):
    inks = np.dstack([255 - RGB, np.zeros_like(GREY)])
    tifffile.imwrite(tmp_path / "a.tif", inks, photometric="separated")
    PIL.Image.frombytes("CMYK", GREY.shape[::-1], inks.tobytes()).save(tmp_path / "a.jpg")
    assert error(read_photo(tmp_path / "a.tif"), RGB) == 0
    assert error(read_photo(tmp_path / "a.jpg"), RGB) < 5
    assert error(read_photo(save(tmp_path / "a.png", INK)), 255 * INK) == 0


@pytest.mark.parametrize("suffix", ["gif", "png", "tif", "webp"])
def test_an_animation_gives_its_first_frame(tmp_path, suffix):
    rest = [PIL.Image.fromarray(~GREY)]
    path = save(tmp_path / f"a.{suffix}", GREY, save_all=True, append_images=rest, lossless=True)
    assert error(read_grey(path), GREY) == 0


def test_heic_is_upright_or_names_its_extra(tmp_path, monkeypatch):
    exif = PIL.Image.Exif()
    exif[274] = 6
    monkeypatch.delitem(PIL.Image.OPEN, "HEIF", raising=False)  # scikit-image registers it.
    heif = pillow_heif.from_bytes("RGB", GREY.shape[::-1], RGB.tobytes())
    heif.save(tmp_path / "a.heic", quality=95, exif=exif.tobytes())
    assert error(read_photo(tmp_path / "a.heic"), np.rot90(RGB, -1)) < 4
    assert "HEIF" not in PIL.Image.OPEN
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(ImportError, match=r"a\.heic is a HEIC photo.*'heic' extra"):
        read_photo(tmp_path / "a.heic")


@pytest.mark.parametrize("side", [15_812, 30_000])
def test_a_huge_photo_is_refused_by_its_header(tmp_path, side):
    before = PIL.Image.MAX_IMAGE_PIXELS
    with pytest.raises(ValueError, match=r"a\.png has .* the limit is 250 megapixels"):
        read_photo(png(tmp_path / "a.png", side, side, 8, 0))
    assert before == PIL.Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize("suffix", ["png", "tif", "gif", "bmp"])
def test_pillows_own_limit_is_neither_applied_nor_changed(tmp_path, monkeypatch, suffix):
    path = save(tmp_path / f"a.{suffix}", GREY)
    monkeypatch.setattr(PIL.Image, "MAX_IMAGE_PIXELS", 100)
    assert error(read_grey(path), GREY) == 0
    assert PIL.Image.MAX_IMAGE_PIXELS == 100


@pytest.mark.parametrize("share", [0, 0.002, 0.6])
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "gif", "bmp", "pgm"])
def test_a_cut_file_is_named(tmp_path, suffix, share):
    path = tmp_path / f"cut.{suffix}"
    content = (netpbm(path, GREY, 1023) if suffix == "pgm" else save(path, RGB)).read_bytes()
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(ValueError, match=rf"cut\.{suffix} is damaged, or is not an image"):
        read_photo(path)


@pytest.mark.parametrize("bigtiff", [False, True])
@pytest.mark.parametrize(
    ("samples", "words"),
    [(np.float32(RGB), "3 x 32-bit float"), (np.float16(GREY), "1 x 16-bit float")],
)
def test_a_sound_tiff_is_not_called_damaged(tmp_path, samples, words, bigtiff):
    photometric = "rgb" if samples.ndim == 3 else "minisblack"
    tifffile.imwrite(tmp_path / "a.tif", samples, bigtiff=bigtiff, photometric=photometric)
    with pytest.raises(ValueError, match=f"a TIFF that Pillow cannot decode, with {words}"):
        read_photo(tmp_path / "a.tif")


def test_what_is_no_photo_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"a\.eps is not an image in a format .*%!PS"):
        read_photo(save(tmp_path / "a.eps", GREY))
    with pytest.raises(FileNotFoundError):
        read_photo(tmp_path / "typo.png")
    with pytest.raises(TypeError, match="Give a path or a PIL image"):
        read_photo(3)


def test_shrinking_keeps_the_picture_and_does_not_alias():
    stripes = np.tile(np.array([0, 254], np.uint8), (300, 200))
    assert error(shrink(stripes, 104), np.full((78, 104), 127)) < 1
    assert error(shrink(RGB, 64), cv2.resize(RGB, (64, 48), interpolation=cv2.INTER_AREA)) < 3
    assert shrink(RGB, 128) is RGB
    assert shrink(GREY[:1], 10).shape == (1, 10)
