"""The papers' networks and losses."""

import numpy as np
import pytest
import timm
import torch

from drivers.files.photos import encode_jpeg
from training.herb.lessons import Lessons
from training.herb.muon import Muon, orthogonal
from training.herb.networks import vgg
from training.herb.networks.base import Normalise
from training.herb.networks.mspyranet import SIZES, FACNBlock, mspyranet
from training.herb.recipes import triplet_loss

pytestmark = pytest.mark.extra


def test_mspyranet_at_the_papers_size_has_254_million_parameters():
    with torch.device("meta"):
        network = mspyranet(20, SIZES["paper"], Normalise())
    assert round(sum(part.numel() for part in network.parameters()) / 1e6) == 254


@pytest.mark.parametrize(("branch", "reach"), [("1x1", 0), ("3x3", 1), ("dilated", 2)])
def test_each_branch_reaches_as_far_as_its_kernel(branch, reach):
    torch.manual_seed(0)
    picture = torch.randn(1, 8, 9, 9, requires_grad=True)
    FACNBlock(8, [branch]).eval()(picture)[0, :, 4, 4].sum().backward()
    assert (picture.grad[0].abs().sum(0).nonzero() - 4).abs().max() == reach


@pytest.mark.parametrize("length", [0.1, 50])
def test_the_triplet_margin_holds_at_any_length_of_the_features(length):
    places = length * torch.tensor([[1.0, 0], [0, 1], [0, -1], [-1, 0]])
    # At length 5 a right angle is 50 and a half turn 100. Each query has one negative at each.
    assert triplet_loss(places, torch.tensor([0, 0, 1, 1])).item() == pytest.approx(5)
    assert triplet_loss(places, torch.tensor([0, 1, 1, 0])).item() == pytest.approx(55)
    assert triplet_loss(places[[0, 0, 1, 1]], torch.tensor([0, 0, 1, 1])).item() == 0


def test_a_triplets_positive_is_of_another_lot_and_its_negative_of_another_herb():
    rows = np.arange(12)
    jpegs = [encode_jpeg(np.full((16, 16, 3), 20 * row, np.uint8)) for row in rows]
    lessons = Lessons(jpegs, labels=rows // 6, groups=rows // 3, side=8)
    random = np.random.default_rng(0)
    drawn = lessons.triplets(90, random)
    queries, positives, negatives = np.split(drawn, 3)
    assert ((lessons.crops(drawn, random)[:, 0, 0, 0] / 20).round() == drawn).all()
    assert ((queries // 6 == positives // 6) & (queries // 3 != positives // 3)).all()
    assert (queries // 6 != negatives // 6).all()


def test_mspyranets_stem_tells_a_pale_colour_from_a_deep_one():
    torch.manual_seed(0)
    stem = mspyranet(2, SIZES["compact"], Normalise([0.5] * 3, [0.25] * 3)).embedder[:3]
    colours = torch.tensor([[170, 130, 90], [255, 135, 15]])
    pale, deep = stem(colours.view(2, 1, 1, 3).expand(2, 4, 4, 3))
    assert torch.cosine_similarity(pale.flatten(), deep.flatten(), 0) < 0.95


@pytest.mark.parametrize("side", [64, 224, 256])
def test_vgg16_begins_with_the_pretrained_features_at_any_side(side, monkeypatch):
    torch.manual_seed(0)
    source = timm.models.VGG([8, "M"] * 5, mlp_ratio=2).eval()
    monkeypatch.setattr(vgg, "timm_network", lambda name: source)
    convolutions, dense = vgg.vgg16(3, side, "narrow")
    pixels = torch.randint(256, (2, side, side, 3))
    maps = torch.nn.Upsample(7, mode="bilinear")(source.features(Normalise()(pixels)))
    expected = source.pre_logits(maps).flatten(1)
    assert expected.any()
    torch.testing.assert_close(dense.eval()(convolutions(pixels))[0], expected)


@pytest.mark.parametrize("shape", [(8, 40), (40, 8)])
def test_muon_evens_out_a_steps_directions(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    evened = left.T @ orthogonal(left * torch.logspace(0, -2, 8) @ right) @ right.T
    torch.testing.assert_close(evened, torch.eye(8), atol=0.35, rtol=0)


def test_muon_resumes_to_the_same_weights():
    def trained(pause):
        torch.manual_seed(0)
        layer = torch.nn.Conv2d(3, 4, 3).to(memory_format=torch.channels_last)
        optimiser = Muon([*layer.parameters()], decay=0.1)
        for step in range(4):
            if step == pause:
                state, optimiser = optimiser.state_dict(), Muon([*layer.parameters()], decay=0.1)
                optimiser.load_state_dict(state)
            optimiser.zero_grad()
            layer(torch.randn(2, 3, 5, 5)).square().mean().backward()
            optimiser.step()
        return [part.tolist() for part in layer.parameters()]

    assert trained(pause=2) == trained(pause=None)
