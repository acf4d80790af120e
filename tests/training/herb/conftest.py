import pytest
import timm
import torch

from tests.support.herbs import write_folders


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    return write_folders(tmp_path_factory.mktemp("photos"))


def saved(name, folder):
    """A small network with random weights, as the Hub would serve it."""
    torch.manual_seed(0)
    timm.models.save_for_hf(timm.create_model(name), folder, safe_serialization=True)
    return f"local-dir:{folder}"


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return saved("test_vit", tmp_path_factory.mktemp("transformer"))


@pytest.fixture(scope="session")
def student(tmp_path_factory):
    return saved("test_resnet", tmp_path_factory.mktemp("student"))
