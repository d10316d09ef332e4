"""The report's plots, as SVG."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from checkreader.training.evaluation.outcomes import Outcome
from checkreader.training.evaluation.read_rates import Ranking, wilson_interval

_ERROR_RATES = np.linspace(0, 0.05, 201)
_CONFIDENCES = (0, 0.3, 0.6, 0.8, 0.9, 0.95, 0.98, 0.995, 1.01)

ByModel = Mapping[str, Sequence[Outcome]]


def read_rate_plot(by_model: ByModel) -> str:
    axes = _axes("Read rate against error", "Wrong among the accepted", "Accepted")
    for name, outcomes in by_model.items():
        axes.step(_ERROR_RATES, list(map(Ranking(outcomes).read_rate, _ERROR_RATES)), where="post", label=name)
    axes.set_xlim(0, _ERROR_RATES[-1])
    return _svg(axes)


def calibration_plot(by_model: ByModel) -> str:
    axes = _axes("Calibration, with 95% intervals", "Confidence", "Right")
    draw_calibration(axes, by_model)
    return _svg(axes)


def draw_calibration(axes: Axes, by_model: ByModel) -> None:
    axes.plot((0, 1), (0, 1), color="silver")
    for name, outcomes in by_model.items():
        bins = in_bins(outcomes)
        sure, right = np.array([each.mean(0) for each in bins]).reshape(-1, 2).T
        ends = np.array([wilson_interval(int(each[:, 1].sum()), len(each)) for each in bins]).reshape(-1, 2)
        axes.errorbar(sure, right, np.abs(ends.T - right), marker="o", markersize=4, elinewidth=0.6, label=name)


def in_bins(outcomes: Sequence[Outcome]) -> list[np.ndarray]:
    """Returns the readings of like confidence together, each as its confidence and whether it is right."""
    read = np.array([(each.confidence, each.right) for each in outcomes if each.value is not None]).reshape(-1, 2)
    places = np.digitize(read[:, 0], _CONFIDENCES)
    return [read[places == place] for place in np.unique(places)]


def _axes(title: str, across: str, up: str) -> Axes:
    axes = Figure((5.6, 4), layout="constrained").add_subplot(title=title, xlabel=across, ylabel=up, ylim=(0, 1.02))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    return axes


def _svg(axes: Axes) -> str:
    for text in axes.legend(loc="lower right").get_texts():
        text.set_parse_math(False)  # a model's name may hold a $
    file = io.StringIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return file.getvalue()[file.getvalue().index("<svg") :]
