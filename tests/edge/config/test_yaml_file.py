import pytest
from pydantic import BaseModel

from drivers.errors import ConfigError
from edge.config.yaml_file import YamlFile


class Bounds(BaseModel):
    products: dict[str, dict[str, int]]
    watched: list[dict[str, int]] = []


def chained(first, link, levels):
    lines = (f"a{n}: &a{n} {link.replace('*', f'*a{n - 1}')}\n" for n in range(1, levels))
    return f"a0: &a0 {first}\n" + "".join(lines)


TOO_MUCH = {
    "aliases in lists": (chained("[x, x]", "[*,*,*,*,*,*,*,*,*]", 10), "50,000 values"),
    "merged aliases": (chained("{k: 1}", "{<<: [*,*,*,*,*,*,*,*,*]}", 10), "50,000 values"),
    "aliases of a long text": (chained("x" * 100_000, "[*,*,*,*,*,*,*,*,*]", 4), "50,000 values"),
    "brackets": ("a: " + "[" * 3000 + "]" * 3000, "limit of 40"),
    "indents": ("".join(f"{' ' * depth}a:\n" for depth in range(1000)), "limit of 40"),
    "depth through aliases": (chained("[x]", "[*]", 3000), "limit of 40"),
    "an alias of itself": ("a: &a {b: *a}", "limit of 40"),
    "a wrong tag": ("a: !!bool perhaps", "not valid YAML"),
}


@pytest.mark.parametrize(("text", "complaint"), TOO_MUCH.values(), ids=TOO_MUCH)
def test_a_file_that_would_exhaust_the_parser_is_refused(tmp_path, text, complaint):
    (path := tmp_path / "station.yaml").write_text(text)
    with pytest.raises(ConfigError, match=rf"station\.yaml.*{complaint}"):
        YamlFile(path)


def test_many_products_may_share_an_alias(tmp_path):
    products = "".join(f"  p{number}: {{<<: *usual, looks: 2}}\n" for number in range(600))
    (path := tmp_path / "station.yaml").write_text(
        f"products:\n  p: &usual {{limit: 5}}\n{products}"
    )
    assert YamlFile(path).validate(Bounds).products["p599"] == {"limit": 5, "looks": 2}


def test_a_key_given_twice_is_found_within_a_list(tmp_path):
    (path := tmp_path / "station.yaml").write_text("products: {}\nwatched:\n- {a: 1, a: 2}")
    with pytest.raises(ConfigError, match=":3: a: given twice"):
        YamlFile(path).validate(Bounds)
