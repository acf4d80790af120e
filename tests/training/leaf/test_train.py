import json
import shutil

import pytest
import timm
import torch

from drivers.errors import ConfigError
from drivers.sim.trays import LEAVES, LeafTray
from edge.assays.leaf.examples import thumbnails
from edge.inference.bundle import Bundle
from edge.measure.leaf_texture import FEATURE_NAMES
from tests.support.leaf_commands import bench, cli, identify, write_leaves

FRESH = [species for species in LEAVES for _ in range(3)]


def train(out, *arguments):
    cli("train", "leaf", *arguments, "--out", out)
    return out


def evaluate(data, model, out, *options):
    return json.loads(
        cli("evaluate", data, "--model", model, "--out", out, "--json", *options).stdout
    )


def first_candidates(results):
    return [result["candidates"][0]["herb"] for result in results]


@pytest.fixture(scope="module", autouse=True)
def small():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("training.leaf.fitting.VIEW_SIDE", 96)
        patch.setattr("training.leaf.comparison.FOLDS", 2)
        yield


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backbone")
    torch.manual_seed(0)
    timm.models.save_for_hf(timm.create_model("test_resnet"), folder, safe_serialization=True)
    return "--backbone", f"local-dir:{folder}"


@pytest.fixture(scope="module")
def fused(known, backbone, tmp_path_factory):
    return train(
        tmp_path_factory.mktemp("fused") / "m", known.parent, "--readings", known, *backbone
    )


@pytest.fixture(scope="module")
def bands(known, tmp_path_factory):
    return train(tmp_path_factory.mktemp("bands") / "m", "--readings", known)


def test_the_default_names_new_leaves_and_passes_only_the_declared(fused, fresh):
    results = identify(fresh.parent, "--model", fused, "--readings", fresh, "--declared", "tulsi")
    assert first_candidates(results) == FRESH
    assert {result["herb"] for result in results if result["verdict"] == "pass"} == {"tulsi"}
    assert results[0]["similar"][0]["reference"] in thumbnails(Bundle(fused))


def test_evaluate_scores_a_folder_or_a_table_alike_with_unknown_leaves(
    fused, fresh, mango, tmp_path
):
    of_table = evaluate(fresh, fused, tmp_path, "--unknown", mango)
    assert (of_table["top1"]["count"], of_table["top1"]["total"]) == (18, 18)
    assert (of_table["unknown_passed"]["count"], of_table["unknown_passed"]["total"]) == (0, 12)
    assert of_table["trained_on"] == 0
    of_folder = evaluate(fresh.parent, fused, tmp_path, "--readings", fresh)
    assert of_folder["reliability"] == of_table["reliability"]
    with pytest.raises(ConfigError, match="has no reading"):
        evaluate(fresh.parent, fused, tmp_path, "--readings", fresh, "--unknown", mango.parent)


def test_an_enrolled_species_is_named_and_the_others_stay(fused, fresh, mango, tmp_path):
    new = write_leaves(tmp_path / "new", ["mango"], range(100, 103))
    before = identify(new.parent, "--model", fused, "--readings", new)
    assert {result["herb"] for result in before} == {None}
    grown = tmp_path / "grown"
    cli(
        "enroll",
        "mango",
        mango.parent / "mango",
        "--readings",
        mango,
        "--model",
        fused,
        "--out",
        grown,
    )
    after = identify(new.parent, "--model", grown, "--readings", new, "--declared", "mango")
    assert first_candidates(after) == ["mango"] * 3
    assert "pass" in {result["verdict"] for result in after}
    assert first_candidates(identify(fresh.parent, "--model", grown, "--readings", fresh)) == FRESH


def test_readings_alone_give_one_result_a_row(bands, fresh):
    results = identify("--model", bands, "--readings", fresh, "--declared", "stevia")
    assert [result["source"] for result in results] == [f"{fresh}#{row}" for row in range(1, 19)]
    assert first_candidates(results) == FRESH
    assert {result["herb"] for result in results if result["verdict"] == "pass"} == {"stevia"}


def test_readings_that_a_model_has_do_not_count_twice(bands, known, tmp_path):
    said = cli(
        "enroll", "bael", "--readings", known, "--model", bands, "--out", tmp_path / "m"
    ).stdout
    assert "with 10 distinct samples" in said


def test_evaluate_owns_up_to_training_rows_and_cross_validates_them(bands, known, tmp_path):
    figures = evaluate(known, bands, tmp_path)
    assert figures["trained_on"] == 60
    assert list(figures["cross_validation"]) == ["Kernel ridge", "LDA"]
    assert figures["cross_validation"]["Kernel ridge"]["kappa"] > 0.9


def test_the_texture_method_trains_serves_and_gives_its_table(tmp_path):
    species = ["bael", "peppermint"]
    photos = write_leaves(tmp_path / "photos", species, range(3)).parent
    model = train(tmp_path / "m", photos, "--arch", "texture", "--region", 220)
    kept = Bundle(model).design.training["features"]
    assert len(set(kept) & set(FEATURE_NAMES)) == 14
    new = write_leaves(tmp_path / "new", species, [100])
    results = identify(new.parent, "--model", model, "--declared", "bael")
    assert first_candidates(results) == species
    assert "pass" not in {result["verdict"] for result in results}  # too few leaves and species
    table = evaluate(photos, model, tmp_path / "report")["cross_validation"]
    assert len(table) == 5
    assert {sum(map(sum, row["confusion"]["counts"])) for row in table.values()} == {6}
    assert "<th>roc_area</th>" in (tmp_path / "report" / "report.html").read_text()
    with pytest.raises(ConfigError, match="omit --readings"):
        identify(new.parent, "--model", model, "--readings", new)
    with pytest.raises(ConfigError, match="cannot grow"):
        cli("enroll", "mango", new.parent, "--model", model, "--out", tmp_path / "grown")


def test_texture_ranks_the_bands_too_and_simulated_leaves_mark_the_model(tmp_path):
    trays = (
        LeafTray(species, lot, lot) for species in ("catnip", "lemon-balm") for lot in range(4)
    )
    table = bench().collect(trays, tmp_path / "photos")
    model = train(tmp_path / "m", table.parent, "--readings", table, "--arch", "texture")
    design = Bundle(model).design
    assert {"reflectance_830nm", "reflectance_1650nm"} < set(design.training["features"])
    assert design.demo_only
    results = identify(table.parent, "--model", model, "--readings", table)
    assert first_candidates(results) == ["catnip"] * 4 + ["lemon-balm"] * 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give a folder of photos"),
        (["--readings", "t.csv", "--arch", "texture"], "needs a folder of photos"),
        (["photos", "--arch", "bands"], "takes no photos"),
        (["photos", "--classifier", "forest"], "does not apply"),
        (["photos", "--arch", "texture", "--region", 100], "220 or 280"),
    ],
)
def test_options_that_do_not_fit_are_refused(arguments, message, tmp_path):
    with pytest.raises(ConfigError, match=message):
        train(tmp_path / "m", *arguments)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("species,485,830\na,0.1,0.5\na,0.1,0.4", "another species"),
        ("species,485,830\na,0.1,0.5\n,0.1,0.4", "has no species"),
        ("species,485,830\na,0.1,0.5\nA,0.1,0.4", "differ only in case"),
        ("species,485,830\na,0.1,0.5\na,0.1,0.4\nb,0.001,0.002", "No leaf of b is usable"),
        ("species,blue,infrared\na,0.1,0.5\nb,0.1,0.4", "0 band columns"),
    ],
)
def test_a_table_that_cannot_train_says_why(rows, message, tmp_path):
    (tmp_path / "t.csv").write_text(rows)
    with pytest.raises(ConfigError, match=message):
        train(tmp_path / "m", "--readings", tmp_path / "t.csv")
    assert not (tmp_path / "m").exists()


def test_a_photo_filed_under_another_species_than_its_row_is_refused(fresh, tmp_path):
    table = shutil.copytree(fresh.parent, tmp_path / "photos") / fresh.name
    table.write_text(table.read_text().replace("bael,bael/", "tulsi,bael/", 1))
    with pytest.raises(ConfigError, match=r"given as bael, but readings\.csv#1 says tulsi"):
        train(tmp_path / "m", table.parent, "--readings", table)
