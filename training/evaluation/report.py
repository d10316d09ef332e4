"""One self-contained HTML page on how one or two models read a dataset."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from checkreader.app.output.markup import document, outline, picture, table
from checkreader.training.evaluation import comparison
from checkreader.training.evaluation.outcomes import Outcome, Outcomes
from checkreader.training.evaluation.plots import calibration_plot, read_rate_plot
from checkreader.training.evaluation.summary import HEADINGS, evaluation_of

_STYLE = """
.beside { display: grid; grid-auto-flow: column; grid-auto-columns: 1fr; gap: 2em } .beside > svg { width: 100% }
.gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(420px, 1fr)); gap: 1em 2em }
figure { margin: 0 } .page { width: 100%; max-height: 260px; background: #f1f5f9 } small { overflow-wrap: anywhere }
td { white-space: nowrap; font-size: 14px }
"""
_MOST_ERRORS_SHOWN = 20
_LONGEST_SIDE = 900


def report(models: Sequence[Outcomes], notes: Iterable[str] = (), more: Iterable[str] = ()) -> str:
    """`notes` are sentences for the top, and `more` is HTML for the end."""
    main, titles = models[0].main, [f"{letter}: {each.model}" for letter, each in zip("AB", models, strict=False)]
    curves = {title: each.labelled(main) for title, each in zip(titles, models, strict=True) if each.labelled(main)}
    alike = zip(*(evaluation_of(each).rows() for each in models), strict=True)
    rows = [(row[0], letter, *row[1:]) for same in alike for letter, row in zip("AB", same, strict=False)]
    errors = (
        f"<div><h3>{escape(title)}</h3>{_worst_errors(each)}</div>" for title, each in zip(titles, models, strict=True)
    )
    parts = [
        f"<h1>{models[0].images} images, read by {' and '.join(map(escape, titles))}</h1>",
        *(f"<p>{escape(note)}</p>" for note in notes),
        "<h2>Figures</h2><p>95% intervals are in brackets. A read rate's threshold is chosen in hindsight.</p>",
        table((HEADINGS[0], "model", *HEADINGS[1:]), rows),
        *([_differences(*models)] if len(models) == 2 else []),
        f'<h2>{main}</h2><div class="beside">{read_rate_plot(curves)}{calibration_plot(curves)}</div>'
        if curves
        else "",
        f'<h2>The surest errors</h2><div class="beside">{"".join(errors)}</div>',
        *more,
    ]
    return document("checkreader report", _STYLE, parts)


def gallery(captioned: Iterable[tuple[Outcome, str]]) -> str:
    return f'<div class="gallery">{"".join(_figure(*pair) for pair in captioned)}</div>'


def _differences(first: Outcomes, second: Outcomes) -> str:
    rows = [each.row() for each in comparison.differences(first, second)]
    return "<h2>From A to B</h2>" + (table(comparison.HEADINGS, rows) if rows else f"<p>{comparison.NO_DIFFERENCE}</p>")


def _worst_errors(outcomes: Outcomes) -> str:
    wrong = [each for each in outcomes.by_name[outcomes.main] if not each.right and (each.label or each.accepted)]
    wrong.sort(key=lambda each: (each.accepted, each.confidence), reverse=True)
    shown = gallery((each, "Accepted." if each.accepted else "Referred.") for each in wrong[:_MOST_ERRORS_SHOWN])
    return f"<p>{min(len(wrong), _MOST_ERRORS_SHOWN)} of {len(wrong)}.</p>{shown}"


def _figure(outcome: Outcome, remark: str) -> str:
    content = outcome.example.item().content
    outlines = [outline(outcome.polygon, "#c2410c")] if outcome.polygon else []
    shown = picture(content, _LONGEST_SIDE, outlines) if isinstance(content, np.ndarray) else escape(content.message)
    label = f"Labelled <b>{escape(outcome.label)}</b>" if outcome.label else "Figures and words differ"
    read = "nothing" if outcome.value is None else f"<b>{escape(str(outcome.value))}</b> at {outcome.confidence:.3f}"
    place = escape(str(outcome.example).encode(errors="replace").decode())
    return f"<figure>{shown}<figcaption>{label}, read {read}. {remark}<br><small>{place}</small></figcaption></figure>"
