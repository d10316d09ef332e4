from copy import deepcopy

import pytest
import torch
from torch import nn

from checkreader.training.optimizer import Optimizer, orthogonalized


@pytest.mark.parametrize("shape", [(16, 128), (128, 16)])
def test_orthogonalizing_levels_the_singular_values(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    matrix = left * torch.logspace(0, -2, 16) @ right
    assert (torch.linalg.svdvals(orthogonalized(matrix)) - 1).abs().max() < 0.35


def test_a_gradient_of_zero_stays_zero():
    assert not orthogonalized(torch.zeros(4, 8)).any()


def test_a_hidden_matrix_moves_as_under_the_muon_of_torch():
    torch.manual_seed(0)
    ours = nn.Linear(128, 16)
    theirs, start = deepcopy(ours), ours.weight.detach().clone()
    optimizer = Optimizer(ours)
    muon = torch.optim.Muon([theirs.weight], lr=0.01, weight_decay=0.05, adjust_lr_fn="match_rms_adamw")
    for batch in torch.randn(3, 64, 128):
        for network in (ours, theirs):
            network.zero_grad()
            network(batch).square().mean().backward()
        optimizer.step(0.01)
        muon.step()
    assert (ours.weight - theirs.weight).norm() < 0.05 * (theirs.weight - start).norm()
