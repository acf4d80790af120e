"""A linear network for the training loop. As a script, it is one of torchrun's processes."""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

from training.herb.loop import Phase, Run, rank, train


class Toy(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.layers = nn.Sequential(nn.Dropout(0.1), nn.Linear(4, 2))

    def forward(self, inputs):
        return inputs, self.layers(inputs)


def draw(random):
    inputs = random.normal(size=(8, 4)).astype(np.float32)
    return inputs, (inputs[:, 0] > 0).astype(np.int64)


def phase(steps=10, batch=draw):
    def loss(features, logits, labels):
        return nn.functional.cross_entropy(logits, labels)

    return Phase("Toy", steps, batch, loss, torch.optim.AdamW, lambda done: 0.1 * (1 - done))


def trained(phases, run):
    network = Toy()
    spent = train(network, phases, run)
    return network.layers[1].weight.tolist(), spent


if __name__ == "__main__":
    weights, spent = trained([phase()], Run(Path(sys.argv[1], "checkpoint"), {}))
    Path(sys.argv[1], f"rank-{rank()}").write_text(f"{spent.photos} {weights}")
