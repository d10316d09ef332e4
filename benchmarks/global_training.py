"""Trains a model on in one of two ways, for `checkreader evaluate --compare`: globally, or by the stages apart."""

import argparse
from pathlib import Path

from checkreader.app.models.model import load_model
from checkreader.training.loop import Schedule, train
from checkreader.training.material.library import load_material
from checkreader.training.pretrain.recipe import RECIPE

APART = ("candidates", "sweep", "text", "recurrent", "roles")
SHARE_OF_THE_RATE = 1 / 8  # for networks that have finished their stages once


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", choices=["global", "apart"])
    parser.add_argument("model", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--material", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=180, help="The stages share them as in the recipe")
    parser.add_argument("--seed", type=int, default=7, help="Another than the recipe's, so that the samples are new")
    options = parser.parse_args()
    model, library, is_apart = load_model(options.model), load_material(options.material), options.way == "apart"
    stages = [stage for stage in RECIPE if stage.name in (APART if is_apart else ["global"])]
    pace = 60 * options.minutes / sum(stage.minutes for stage in stages)
    for stage in stages:
        rate = stage.learning_rate * (SHARE_OF_THE_RATE if is_apart else 1)
        schedule = Schedule(10**9, rate, pace * stage.minutes, 20, stage.share_for_adam)
        checkpoint = options.output.with_suffix(".checkpoints") / f"{stage.name}.safetensors"
        state = train(stage.task_for(model, library, options.seed), schedule, checkpoint, options.seed)
        print(f"{stage.name}: {state.step} steps")
    model.title = options.output.stem
    model.save(options.output)


if __name__ == "__main__":
    main()
