import pytest

from drivers.errors import ConfigError
from drivers.sim.trays import LeafTray
from edge.assays.leaf.readings import Readings
from edge.inference import SHIPPED
from tests.support.leaf_commands import bench, identify

DEMO = ("--model", SHIPPED / "demo-leaf")
BANDS = "485,560,660,830,1650"
PAIR = ["catnip", "lemon-balm"]  # so that a photo with the wrong row gets the wrong name


@pytest.fixture
def folder(tmp_path):
    for species in PAIR:
        (tmp_path / "leaves" / species).mkdir(parents=True)
        (tmp_path / "leaves" / species / "叶 1.jpg").write_bytes(bench().jpeg(LeafTray(species)))
    return tmp_path / "leaves"


def cells(species, scale=1):
    return ",".join(f"{scale * band:.4f}" for band in bench().reading(LeafTray(species))[1])


def judge(folder, lines, name="readings.csv", status=0):
    table = folder.parent / name
    table.write_text("\n".join(lines), encoding="utf-8")
    return identify(folder, *DEMO, "--readings", table, "--declared", "catnip", status=status)


@pytest.mark.parametrize(
    "photo", ["leaves/{}/叶 1.jpg", "{}/叶 1.jpg", "{}\\叶 1.jpg", "./{}/叶 1.jpg", "叶 1.jpg"]
)
def test_rows_find_their_photos_in_any_order(folder, photo):
    rows = [f"{species},{photo.format(species)},{cells(species)}" for species in PAIR[::-1]]
    results = judge(folder, [f"species,photo,{BANDS}", *rows])
    assert [result["herb"] for result in results] == PAIR


def test_without_a_photo_column_rows_follow_the_photos_and_may_be_in_percent(folder):
    results = judge(folder, [BANDS, *(cells(species, 100) for species in PAIR)])
    assert [result["herb"] for result in results] == PAIR
    assert [result["verdict"] for result in results] == ["not_screened", "fail"]  # a demo model
    with pytest.raises(ConfigError, match="1 readings for 2 photos"):
        judge(folder, [BANDS, cells("catnip")])


def test_a_cropscan_file_serves_and_its_dim_records_do_not(folder):
    lines = [
        "MSR#215",
        f"DATE,TIME,ANG,IRR,PLOT,SS,{BANDS}",
        "-" * 40,
        f"6/14/2021,9:05:02,41.2,812,1,1,{cells('catnip', 100)}",
        f"6/14/2021,9:05:04,41.2,120,2,1,{cells('lemon-balm', 100)}",
    ]
    bright, dim = judge(folder, lines, "FIELD.RFL")
    assert bright["herb"] == "catnip"
    assert (dim["verdict"], dim["reasons"]) == ("invalid", ["too_little_light"])


@pytest.mark.parametrize(
    "photos", [["other.jpg"], ["叶 1.jpg"], ["catnip/叶 1.jpg", "catnip/叶 1.jpg"]]
)
def test_a_photo_without_a_row_of_its_own_is_invalid(folder, photos):
    results = judge(folder, [f"photo,{BANDS}", *(f"{photo},{cells('catnip')}" for photo in photos)])
    assert [result["reasons"] for result in results] == [["no_reading"]] * 2


def test_a_broken_row_or_photo_spoils_only_its_own_result(folder):
    (folder / "torn.jpg").write_bytes(b"not a photo")
    lines = [BANDS, "0.06,n/a,0.06,0.4,0.3", cells("lemon-balm"), cells("catnip")]
    results = judge(folder, lines, status=1)
    assert [result["reasons"][0] for result in results] == [
        "unreadable",
        "other_herb",
        "unreadable",
    ]


def test_a_model_never_runs_without_what_it_was_trained_with(folder):
    with pytest.raises(ConfigError, match="give --readings"):
        identify(folder, *DEMO)
    with pytest.raises(ConfigError, match="expected bands at 485, 560, 660, 830, 1650"):
        judge(folder, ["485,560,660,830", "0.1,0.1,0.1,0.5"])
    with pytest.raises(ConfigError, match="trained with photos"):
        identify(*DEMO, "--readings", folder.parent / "readings.csv")


@pytest.mark.parametrize(("mark", "simulated"), [("0", False), ("", False), ("1", True)])
def test_a_table_says_whether_it_is_simulated(tmp_path, mark, simulated):
    (tmp_path / "table.csv").write_text(f"simulated,{BANDS}\n{mark},{cells('bael')}")
    assert Readings(tmp_path / "table.csv").simulated is simulated
