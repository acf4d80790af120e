import json
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.errors import ConfigError
from edge.inference import blobs, writer
from edge.inference.bundle import Bundle, require_free
from edge.inference.model import load_model
from edge.inference.refit import extend_bundle
from edge.inference.writer import write_bundle
from tests.support.toy_assay import DESIGN, FITTER


def test_a_bundle_read_and_written_again_is_the_same(folder, tmp_path):
    bundle = Bundle(folder)
    assert bundle.design == DESIGN
    assert (bundle.attachment("credit.txt"), bundle.attachment("../manifest.json")) == (
        b"ours",
        None,
    )
    assert write_bundle(bundle.contents(), tmp_path / "copy").id == bundle.id


def test_an_infinite_threshold_survives_and_is_described_as_strict_json(contents, tmp_path):
    deployed = contents.deployed["onnxruntime"]
    head = replace(deployed.head, thresholds={"reach": np.float32("inf")})
    endless = replace(contents, deployed={"onnxruntime": replace(deployed, head=head)})
    bundle = write_bundle(endless, tmp_path / "model")
    assert bundle.head("onnxruntime").thresholds == {"reach": np.inf}
    json.dumps(bundle.describe(), allow_nan=False)


@pytest.mark.parametrize("name", ["trained.onnx", "onnxruntime.head.npz", "onnxruntime.known.npz"])
def test_a_changed_or_missing_file_is_refused(folder, name):
    path = folder / name
    path.write_bytes(path.read_bytes()[:-1] + b"?")
    with pytest.raises(ConfigError, match=f"{name} does not match its checksum"):
        load_model(folder)
    path.unlink()
    with pytest.raises(ConfigError, match=f"{name} cannot be read"):
        load_model(folder)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"demo_only": false', '"demo_only": true', "was changed"),
        ('"reach": ', '"reach": 1', "was changed"),
        ('"version": 2', '"version": 3', "Upgrade"),
        ('"version": 2', '"version": "one"', "not a bundle's manifest"),
        ("{", "[", "not a bundle's manifest"),
    ],
)
def test_an_edited_manifest_is_refused(folder, old, new, message):
    path = folder / "manifest.json"
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(ConfigError, match=message):
        Bundle(folder)


def test_a_manifest_cannot_name_a_file_outside_its_folder(folder):
    astray = Bundle(folder).manifest.model_copy(update={"sha256": {"attachments/../../x": "0"}})
    (folder / "manifest.json").write_bytes(astray.sealed())
    with pytest.raises(ConfigError, match="not a bundle's manifest"):
        Bundle(folder)


def test_a_manifest_with_other_line_ends_is_the_same(folder):
    before, path = Bundle(folder).id, folder / "manifest.json"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert Bundle(folder).id == before


def test_what_is_no_bundle_is_named(folder):
    for path in (folder.parent, folder / "absent", folder / "trained.onnx"):
        with pytest.raises(ConfigError, match="is not a model bundle"):
            Bundle(path)


def test_only_a_new_or_empty_folder_is_written(contents, folder, tmp_path):
    for taken in (folder, folder / "trained.onnx", folder / "trained.onnx" / "below"):
        with pytest.raises(ConfigError):
            require_free(taken)
    (tmp_path / "empty").mkdir()
    assert write_bundle(contents, tmp_path / "empty").id == Bundle(folder).id


def test_a_failed_write_leaves_nothing(contents, tmp_path, monkeypatch):
    def fill_disk(path, data):
        write(path, data)
        if path.name == "examples.npz":
            raise OSError("No space left on device")

    write = writer.write_durably
    monkeypatch.setattr(writer, "write_durably", fill_disk)
    with pytest.raises(OSError, match="No space"):
        write_bundle(contents, tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_extending_refits_every_head_and_leaves_the_old_bundle(folder, tmp_path):
    old = Bundle(folder)
    added = {"pixels": np.array([[50, 60]], np.float32), "labels": np.array([2])}
    examples = {name: np.concatenate([rows, added[name]]) for name, rows in old.examples().items()}
    examples["pixels"][0] = 999  # would show if old rows were run again
    grown = extend_bundle(folder, tmp_path / "grown", DESIGN, examples, FITTER)
    for target in ("onnxruntime", "tensorrt"):
        assert grown.head(target).arrays["centres"].tolist() == [[-1, -2], [-5, -6], [-50, -60]]
    assert Bundle(folder).describe() == old.describe()
    assert grown.id != old.id


@pytest.mark.parametrize("stand_in", [True, False])
def test_new_examples_skip_a_graph_only_if_the_old_ones_did(contents, tmp_path, stand_in):
    other = replace(contents.deployed["tensorrt"], graph=b"cannot be run")
    if not stand_in:
        other = replace(other, outputs=other.outputs + 0.01)
    source = replace(contents.source, trained=replace(contents.source.trained, graph=other.graph))
    source = replace(source, outputs=other.outputs)
    deployed = {**contents.deployed, "tensorrt": other}
    old = write_bundle(replace(contents, deployed=deployed, source=source), tmp_path / "old")
    added = {"pixels": np.array([[50, 60]], np.float32), "labels": np.array([2])}
    examples = {name: np.concatenate([rows, added[name]]) for name, rows in old.examples().items()}
    with nullcontext() if stand_in else pytest.raises(ConfigError, match="cannot load"):
        grown = extend_bundle(old.folder, tmp_path / "grown", DESIGN, examples, FITTER)
        assert grown.head("tensorrt").arrays["centres"][2].tolist() == [-50, -60]
        assert grown.contents().source.outputs[-1].tolist() == [-50, -60]


@given(st.lists(st.binary(max_size=20), max_size=6))
def test_blobs_come_back_as_they_went(items):
    assert blobs.unpack(*blobs.pack(items)) == items
