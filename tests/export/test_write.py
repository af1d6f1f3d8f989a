import numpy as np
import pytest

import halfhash
from halfhash import export
from tests.export.drivers import STRICT
from tests.export.packages import HOSTILE
from tests.support import oracle, program, run
from tests.support.models import half_model, random_rows


@pytest.fixture
def model():
    return half_model(128, 57, value_range=(0, 213), training={"method": HOSTILE})


def test_a_blob_is_the_model_without_its_training(tmp_path, model):
    export.write(model, tmp_path / "model.bin", to="blob")
    loaded, rows = halfhash.load(tmp_path / "model.bin"), random_rows(np.uint8, 20, 128)
    assert b"injected" in model.to_bytes()
    assert b"injected" not in (tmp_path / "model.bin").read_bytes()
    assert (loaded.fingerprint, loaded._spec.value_range) == (model.fingerprint, (0, 213))
    np.testing.assert_array_equal(loaded.encode(rows), oracle.encode(model._spec, rows))


@pytest.mark.parametrize(
    ("file_name", "name", "prefix"),
    [
        ("for.h", None, "for"),
        ("3d.h", None, "model_3d"),
        ("my-model.v2.h", None, "my_model_v2"),
        ("__a__b_.h", None, "a_b"),
        ("модель.h", None, "model"),
        ("halfhash.h", None, "model_halfhash"),
        ('a*\n#error "b.h', None, "a_error_b"),
        ("x.h", "for", "for"),
        ("x.h", "Sift_256", "Sift_256"),
    ],
)
def test_any_file_name_or_label_gives_valid_c(tmp_path, model, file_name, name, prefix):
    export.write(model, tmp_path / file_name, name=name)
    use = f"void use(uint8_t *x) {{ {prefix}_encode_u8(x, x + {prefix.upper()}_FEATURES); }}\n"
    source = (tmp_path / file_name).read_bytes() + use.encode()
    assert b"injected" not in source
    run(program("gcc"), *STRICT, "-std=c99", "-fsyntax-only", "-xc", "-", input=source)


@pytest.mark.parametrize(
    "name", ["", "3d", "my-model", "_a", "a_", "a__b", "a\n", "é", "HalfHash", HOSTILE]
)
def test_a_name_that_c_cannot_take_is_refused(tmp_path, model, name):
    with pytest.raises(ValueError, match="The name"):
        export.write(model, tmp_path / "model.h", name=name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("to", "name"), [("header", "a.hhm"), ("header", "a.bin"), ("blob", "a.h")]
)
def test_a_file_of_another_kind_is_not_replaced(tmp_path, model, to, name):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(ValueError, match="another kind of file"):
        export.write(model, tmp_path / name, to=to)
    assert (tmp_path / name).read_bytes() == b"mine"


def test_the_working_folder_gives_its_own_name(tmp_path, model, monkeypatch):
    (tmp_path / "faces").mkdir()
    monkeypatch.chdir(tmp_path / "faces")
    export.write(model, ".", to="c")
    assert (tmp_path / "faces/faces.h").is_file()


def test_mistaken_arguments_name_the_remedy(tmp_path, model):
    with pytest.raises(ValueError, match="header, blob"):
        export.write(model, tmp_path / "model.h", to="onnx")
    with pytest.raises(ValueError, match="Name a folder"):
        export.write(model, tmp_path / "model.c", to="c")
    with pytest.raises(TypeError, match=r"halfhash\.load"):
        export.write("model.hhm", tmp_path / "model.h")
    with pytest.raises(ValueError, match="does not exist"):
        export.write(model, tmp_path / "absent" / "model.h")


def test_a_header_is_the_one_form_that_takes_no_index(tmp_path):
    with pytest.raises(
        ValueError, match=r"not an index\. Choose one of: blob, c, android, swiftpm"
    ):
        export.write(halfhash.Index(n_bytes=4), tmp_path / "notes.h")
