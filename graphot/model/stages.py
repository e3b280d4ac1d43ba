"""A learning schedule, as OTSoft has it: stages with a plasticity and a noise for markedness and for faithfulness."""

import math
from typing import NamedTuple

from graphot.model.errors import SettingsError


class Stage(NamedTuple):
    """Each pair has the number for markedness first."""

    trials: int
    plasticities: tuple[float, float]
    noises: tuple[float, float]


def read_stages(text: str) -> list[Stage]:
    """Stages are parted by commas. One with three numbers treats both kinds of constraint alike."""
    stages = []
    for part in text.split(",") if text else ():
        try:
            trials, *numbers = map(float, part.split())
        except ValueError:
            trials, numbers = 0, []
        numbers = [numbers[0], *numbers, numbers[1]] if len(numbers) == 2 else numbers
        if len(numbers) != 4 or not 1 <= trials < 1e12 or trials % 1 or not all(0 <= n < math.inf for n in numbers):
            raise SettingsError(
                f"'{part.strip()}' is no stage of a schedule. That has a whole number of trials, a plasticity and a "
                "noise, as in '300 1 2, 300 0.1 2'; or two plasticities and two noises, those of markedness first."
            )
        stages.append(Stage(int(trials), (numbers[0], numbers[1]), (numbers[2], numbers[3])))
    return stages
