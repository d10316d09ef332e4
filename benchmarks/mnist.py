"""Our LeNet-5 and five classic rivals on MNIST. Each is trained once, on one core, and tested once."""

import argparse
import math
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from torch import Tensor, nn
from torch.nn import functional

from checkreader.recognizer.lenet import LeNet5
from checkreader.training.material.mnist import read_idx

Predict = Callable[[Tensor], np.ndarray]
BATCH = 120


def distorted(images: Tensor) -> Tensor:
    """A random affine map, and a smooth random field of displacements."""
    count = len(images)
    affine = torch.eye(2, 3) + torch.randn(count, 2, 3) * torch.tensor([0.08, 0.08, 0.05])
    elastic = functional.interpolate(0.05 * torch.randn(count, 2, 5, 5), 28, mode="bicubic").permute(0, 2, 3, 1)
    grid = functional.affine_grid(affine, list(images.shape), align_corners=False)
    return functional.grid_sample(images, grid + elastic, align_corners=False)


def trained(network: nn.Module, images: Tensor, labels: Tensor, epochs: int, rate: float, distort: bool) -> Predict:
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05, inference_copy=True)
    steps = epochs * math.ceil(len(images) / BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, steps, pct_start=0.1)
    for _ in range(epochs):
        for batch in torch.randperm(len(images)).split(BATCH):
            shown = distorted(images[batch]) if distort else images[batch]
            optimizer.zero_grad()
            functional.cross_entropy(network(shown), labels[batch], label_smoothing=0.05).backward()
            optimizer.step()
            schedule.step()
    network.eval().requires_grad_(False)
    return lambda tests: torch.cat([network(batch).argmax(1) for batch in tests.split(BATCH)]).numpy()


def perceptron(*widths: int, unit: type[nn.Module] = nn.ReLU) -> nn.Sequential:
    layers = [part for pair in pairwise((784, *widths)) for part in (nn.Linear(*pair), unit())]
    return nn.Sequential(nn.Flatten(), *layers, nn.Linear(widths[-1], 10))


@torch.no_grad()
def belief_network(images: Tensor, epochs: int) -> nn.Sequential:
    """Each hidden layer learns as a restricted Boltzmann machine, by one step of contrastive divergence."""
    network, data = perceptron(500, 500, 2000, unit=nn.Sigmoid), images.flatten(1)
    for layer in network[1:-1:2]:
        weights, hidden_bias, visible_bias = layer.weight.normal_(0, 0.01), layer.bias.zero_(), 0 * data[0]
        optimizer = torch.optim.SGD([weights, hidden_bias, visible_bias], 0.03, 0.9, weight_decay=2e-4, maximize=True)
        for _ in range(epochs):
            for batch in torch.randperm(len(data)).split(BATCH):
                hidden = layer(visible := data[batch]).sigmoid()
                dreamt = ((torch.rand_like(hidden) < hidden).float() @ weights + visible_bias).sigmoid()
                again = layer(dreamt).sigmoid()
                weights.grad = (hidden.T @ visible - again.T @ dreamt) / len(batch)
                hidden_bias.grad, visible_bias.grad = (hidden - again).mean(0), (visible - dreamt).mean(0)
                optimizer.step()
        data = layer(data).sigmoid()
    return network


class DigitsByLeNet(LeNet5):
    """A digit fills all three channels of a window, and ten of the classes count."""

    def forward(self, images: Tensor) -> Tensor:
        windows = functional.pad(images, (2, 2, 2, 2)).expand(-1, 3, -1, -1)
        return super().forward(windows.contiguous(memory_format=torch.channels_last))[:, :10]


def fitted(classifier, images: Tensor, labels: Tensor) -> Predict:
    classifier.fit(images.flatten(1).numpy(), labels.numpy())
    return lambda tests: classifier.predict(tests.flatten(1).numpy())


METHODS: dict[str, Callable[[Tensor, Tensor], Predict]] = {
    "3 nearest neighbours": lambda *data: fitted(KNeighborsClassifier(3), *data),
    "RBF SVM": lambda *data: fitted(SVC(C=10, cache_size=2000), *data),
    "MLP 784-800-10": lambda *data: trained(perceptron(800), *data, 20, 2e-3, distort=False),
    "Deep belief network": lambda *data: trained(belief_network(data[0], 10), *data, 15, 1e-3, distort=False),
    "MLP 784-2500-2000-1500-1000-500-10, distortions": lambda *data: trained(
        perceptron(2500, 2000, 1500, 1000, 500), *data, 10, 6e-4, distort=True
    ),
    "LeNet-5": lambda *data: trained(DigitsByLeNet(), *data, 5, 3e-3, distort=False),
    "LeNet-5, distortions": lambda *data: trained(DigitsByLeNet(), *data, 12, 3e-3, distort=True),
}


def half(folder: Path, name: str) -> tuple[Tensor, Tensor]:
    images, labels = (read_idx(folder / f"{name}-{part}-ubyte.gz") for part in ("images-idx3", "labels-idx1"))
    return torch.tensor(images)[:, None] / 255, torch.tensor(labels).long()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="With the four IDX files")
    parser.add_argument("--only", default="", help="Only the methods whose names hold this")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    threadpool_limits(1)
    training, (tests, answers) = half(options.folder, "train"), half(options.folder, "t10k")
    print(f"| Method | Error on {len(tests):,} | Minutes of training | Microseconds a digit |")
    for name in (name for name in METHODS if options.only in name):
        torch.manual_seed(0)
        started = time.process_time()
        predict, ready = METHODS[name](*training), time.process_time()
        error, each = np.mean(predict(tests) != answers.numpy()), (time.process_time() - ready) / len(tests)
        print(f"| {name} | {error:.2%} | {(ready - started) / 60:.1f} | {1e6 * each:.0f} |", flush=True)


if __name__ == "__main__":
    main()
