import json
import shutil

import pytest
from typer.testing import CliRunner

from drivers.errors import ConfigError
from edge.cli.identify import identify
from edge.cli.main import app
from edge.inference import SHIPPED
from tests.support.herbs import write_photos


def run(*arguments):
    outcome = CliRunner().invoke(app, ["identify", *map(str, arguments), "--json"])
    return outcome.exit_code, [json.loads(line) for line in outcome.stdout.splitlines()]


def test_each_input_gives_one_result_in_the_order_given(five_herbs, tmp_path):
    goji = write_photos(tmp_path / "枸杞 trays", "goji", range(100, 103))
    (other,) = write_photos(tmp_path / "other", "tsaoko", [100])
    (unknown,) = write_photos(tmp_path / "unknown", "star-anise", [100])
    status, results = run(
        other, goji[0].parent, unknown, "--model", five_herbs, "--declared", "goji", "--top", 2
    )
    assert status == 0
    assert [result["source"] for result in results] == [*map(str, (other, *goji, unknown))]
    assert [result["verdict"] for result in results] == ["fail", *["pass"] * 3, "review"]
    assert [result["herb"] for result in results] == ["tsaoko", *["goji"] * 3, None]
    assert {(len(result["candidates"]), len(result["similar"])) for result in results} == {(2, 2)}


def test_a_result_does_not_depend_on_the_other_inputs(five_herbs, tmp_path):
    photos = write_photos(tmp_path, "goji", range(100, 103))
    (alone,), among = (run(*given, "--model", five_herbs)[1] for given in (photos[1:2], photos * 9))
    for result in among[1::3]:
        assert (result["candidates"], result["similar"]) == (alone["candidates"], alone["similar"])


def test_unreadable_photos_are_invalid_and_the_rest_are_judged(five_herbs, tmp_path):
    (good,) = write_photos(tmp_path, "goji", [100])
    cut = tmp_path / "cut.jpg"
    cut.write_bytes(good.read_bytes()[:9000])
    status, results = run(cut, tmp_path / "gone.jpg", good, "--model", five_herbs)
    assert status == 1
    assert [result["reasons"] for result in results] == [*[["unreadable"]] * 2, ["not_declared"]]


def test_a_shipped_model_never_passes_a_file(tmp_path):
    (photo,) = write_photos(tmp_path, "goji", [100])
    _, (result,) = run(photo, "--model", SHIPPED / "demo-herb", "--declared", "goji")
    assert (result["herb"], result["verdict"]) == ("goji", "not_screened")


def test_the_default_model_names_real_photos_and_never_passes(real_data):
    _, results = run(real_data / "herbs/test/goji", "--declared", "goji")
    assert sum(result["herb"] == "goji" for result in results) >= 0.8 * len(results)
    assert "pass" not in {result["verdict"] for result in results}


def test_bad_usage_is_named(five_herbs, tmp_path):
    (photo,) = write_photos(tmp_path / "one", "goji", [100])
    (tmp_path / "empty").mkdir()
    damaged = shutil.copytree(five_herbs, tmp_path / "damaged")
    (damaged / "onnxruntime.head.npz").write_bytes(b"")
    for given, model, cause in [
        ([], five_herbs, "at least one photo"),
        ([tmp_path / "empty"], five_herbs, "no photos in"),
        ([photo], tmp_path, "not a model bundle"),
        ([photo], damaged, "damaged"),
        ([photo], SHIPPED / "demo-powder", "quantify"),
    ]:
        with pytest.raises(ConfigError, match=cause):
            identify([*map(str, given)], model)
