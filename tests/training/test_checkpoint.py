import copy
from collections import OrderedDict

import torch
from torch import nn

from checkreader.app.models.model import Model
from checkreader.training.checkpoint import Checkpoint
from checkreader.training.optimizer import Optimizer


def network(classes, width=4, **added):
    made = nn.Sequential(OrderedDict(**added, hidden=nn.Linear(128, width), classes=nn.Linear(width, len(classes))))
    made.class_names = classes
    return made


def step(optimizer):
    optimizer.network.zero_grad()
    optimizer.network(torch.randn(8, 128)).square().mean().backward()
    optimizer.step(0.01)


def resumed(later, path):
    torch.manual_seed(0)
    step(optimizer := Optimizer(network(["a", "b"])))
    (checkpoint := Checkpoint(0, step=1)).take(optimizer.network, dict(optimizer.state()))
    checkpoint.save(path)
    (new := Optimizer(later)).restore(Checkpoint.load(path).restore(later))
    return optimizer, new


def test_weights_classes_and_their_moments_are_found_by_name(tmp_path):
    later = network(["b", "new", "a"], added=nn.LayerNorm(128))
    initial = later.classes.weight[1].clone()
    old, new = resumed(later, tmp_path / "checkpoint")
    assert torch.equal(later.classes.weight[[2, 0]], old.network.classes.weight)
    assert torch.equal(later.classes.weight[1], initial)
    then, now = dict(old.state()), dict(new.state())
    assert now.keys() == then.keys()
    for key in ("muon.hidden.weight", "adam.hidden.bias.exp_avg", "adam.classes.bias.step"):
        assert torch.equal(now[key], then[key])
    moments = now["adam.classes.weight.exp_avg_sq"]
    assert torch.equal(moments[[2, 0]], then["adam.classes.weight.exp_avg_sq"]) and not moments[1].any()
    step(new)
    assert [dict(new.state())[f"adam.{name}.bias.step"] for name in ("added", "hidden")] == [1, 2]


def test_a_network_of_another_shape_starts_anew_and_says_so(tmp_path, caplog):
    later = network(["a", "b"], width=6)
    initial = later.classes.bias.clone()
    _, new = resumed(later, tmp_path / "checkpoint")
    assert torch.equal(later.classes.bias, initial) and not new.adam.state and "starts anew" in caplog.text


def model_that_learns(part, **networks):
    made = Model()
    made._modules = networks
    made.requires_grad_(False).get_submodule(part).requires_grad_()
    return nn.ModuleDict({"model": made})


def step_all(optimizer):
    optimizer.network.zero_grad()
    sum(weight.square().sum() for weight in optimizer.network.parameters()).backward()
    optimizer.step(0.01)


def test_a_model_with_more_networks_and_others_that_learn_takes_only_what_was_learned(tmp_path):
    old = Optimizer(model_that_learns("learned", learned=network(["a"]), frozen=network(["a"])))
    step_all(old)
    (checkpoint := Checkpoint(0, step=1)).take(old.network, dict(old.state()))
    checkpoint.save(tmp_path / "checkpoint")

    later = model_that_learns("added", added=network(["a"]), learned=network(["a"]), frozen=network(["a"]))
    own = copy.deepcopy(later.model)
    (new := Optimizer(later)).restore(Checkpoint.load(tmp_path / "checkpoint").restore(later))
    torch.testing.assert_close(later.model.added.state_dict(), own.added.state_dict())
    step_all(new)
    torch.testing.assert_close(later.model.learned.state_dict(), old.network.model.learned.state_dict())
    torch.testing.assert_close(later.model.frozen.state_dict(), own.frozen.state_dict())
    assert not torch.equal(later.model.added.hidden.weight, own.added.hidden.weight)
