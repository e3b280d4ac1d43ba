"""The settings of a run: one frozen type for rule files, the command line, grids and the store."""

import dataclasses
import math
from dataclasses import dataclass, field
from typing import Any

from graphot.model import limits
from graphot.model.errors import SettingsError, suggestion
from graphot.model.stages import read_stages

DECISIONS = ("ot", "hg", "linear-ot", "positive-hg", "exponential-hg", "maxent", "exponential-maxent")
UPDATES = (
    "symmetric-all",
    "symmetric-all-skippable",
    "symmetric-one",
    "weighted-uncancelled",
    "weighted-all",
    "magri",
    "weighted-all-up-high-down",
    "all-up-high-down",
    "all-up-high-down-2012",
    "demotion-only",
    "edcd",
    "edcd-vacation",
    "random",
)
PARSINGS = ("rip", "rrip", "eip", "grip")
DIRECTIONS = ("production", "comprehension", "both")
COMPARISONS = ("output", "path")
ORDERS = ("production", "parse", "values")
CRITERIA = ("distance", "error")
_FOLLOWING = ("noise", "plasticity", "decay")


class _Unstated(float):
    """A default that nobody has stated, and that may therefore follow the decision mechanism."""


def _setting(default: Any, text: str, choices: tuple[str, ...] = (), low: float = 0, high: float = 10**12) -> Any:
    return field(default=default, metadata={"help": text, "choices": choices, "low": low, "high": high})


@dataclass(frozen=True)
class Settings:
    """How a population evaluates and learns. docs/learning.md describes each setting."""

    learners: int = _setting(10, "Number of learners.", low=1, high=10_000_000)
    steps: int = _setting(10_000, "Data for each learner, over all epochs.")
    noise: float = _setting(
        _Unstated(2), "Standard deviation of the evaluation noise; by default 2, or 0 under MaxEnt."
    )
    plasticity: float = _setting(_Unstated(1), "Size of a learning step in the first epoch.")
    decay: float = _setting(_Unstated(1), "What plasticity is multiplied by after each epoch.", high=10)
    epochs: int = _setting(4, "Number of equal parts that the steps are divided into.", low=1)
    schedule: str = _setting(
        "", "Stages in place of epochs, each with trials, plasticity and noise: '300 1 2, 300 0.1 2'; or OTSoft's file."
    )
    gap: float = _setting(0.0, "Push the higher of two fixed constraints up, to stay this far above the lower.")
    start: float = _setting(
        100.0, "Starting value of constraints without one; or an order, as for rank.", low=-(10**12)
    )
    rank: str = _setting("", "Starting order, above all other constraints: 'markedness >> faithfulness'.")
    strata: str = _setting(
        "", "Strata in place of the file's: 'into UF >> into SF' or 'serial'; 'parallel' for none, and no derivation."
    )
    decision: str = _setting("ot", "Decision mechanism.", DECISIONS)
    update: str = _setting("weighted-uncancelled", "Update rule.", UPDATES)
    parsing: str = _setting("rrip", "How the target path is chosen.", PARSINGS)
    direction: str = _setting("production", "Which errors drive learning.", DIRECTIONS)
    compare: str = _setting("output", "What must differ for an update.", COMPARISONS)
    order: str = _setting("production", "Whose ranking tells an update rule which constraint is higher.", ORDERS)
    by_marks: bool = _setting(False, "Multiply steps by the difference in marks under OT too.")
    leak: float = _setting(0.0, "Praat's leak, which draws moving constraints towards zero.", high=1)
    average: float = _setting(0.0, "End with the mean of the values over this last share of the run.", high=1)
    temperature: float = _setting(10.0, "GRIP's temperature at the start.")
    cooling: float = _setting(0.01, "How far GRIP's temperature falls with each datum.")
    check: int = _setting(0, "After every so many data, stop if all are right without noise (0: never).")
    tests: int = _setting(1_000, "Number of draws that measure a learner's error.", low=1)
    success: float = _setting(0.05, "A learner succeeds if her distance or error is below this.", high=1)
    criterion: str = _setting("distance", "What success is judged by where the data vary.", CRITERIA)
    held_out: float = _setting(0.0, "Share of the inputs that is kept from the learners, for testing.", high=0.99)
    seed: int = _setting(0, "Seed of all random choices.", high=2**63 - 1)

    def __post_init__(self) -> None:
        unstated = [name for name in _FOLLOWING if not self.states(name)]
        for setting in dataclasses.fields(self):
            object.__setattr__(self, setting.name, _checked(setting, getattr(self, setting.name)))
        read_stages(self.schedule)
        # MaxEnt's probabilities come from its weights alone, which settle on the data's only if the steps shrink.
        settling = self.maxent and "plasticity" in unstated and ("noise" in unstated or not self.noise)
        usual = {"noise": 0 if self.maxent else 2, "plasticity": 1, "decay": 0.1 if settling else 1}
        for name in unstated:
            object.__setattr__(self, name, _Unstated(usual[name]))

    def states(self, name: str) -> bool:
        """Whether a user has given this setting, for those whose default depends on others.

        >>> graphot.Settings().states("noise"), graphot.Settings(noise=2).states("noise")
        (False, True)
        """
        return not isinstance(getattr(self, name), _Unstated)

    @property
    def weighted(self) -> bool:
        """Whether marks are added up with weights."""
        return self.decision != "ot"

    @property
    def maxent(self) -> bool:
        """Whether candidates are drawn by their probability."""
        return self.decision.endswith("maxent")

    def changed(self, **changes: Any) -> Settings:
        """A copy with other values, which may be given as text. None leaves a setting as it is.

        >>> graphot.Settings().changed(steps="500").steps
        500
        """
        known = [setting.name for setting in dataclasses.fields(self)]
        changes = {name.replace("-", "_"): value for name, value in changes.items() if value is not None}
        for name in changes:
            if name not in known:
                raise SettingsError(f"There is no setting '{name}'.{suggestion(name, known)}")
        if isinstance(changes.get("schedule"), str) and (stages := read_stages(changes["schedule"].strip())):
            changes = {"steps": sum(stage.trials for stage in stages), "noise": max(stages[-1].noises)} | changes
        return dataclasses.replace(self, **changes)

    def check_for_learning(self) -> None:
        """Refuse the combinations that make no sense.

        >>> graphot.Settings(decision="hg", update="symmetric-all").check_for_learning()
        """
        limits.check_count("epochs", self.epochs, limits.EPOCHS)
        limits.check_count("tests", self.tests, limits.DRAWS)
        if self.weighted and self.update in ("demotion-only", "edcd", "edcd-vacation"):
            raise SettingsError(f"The update rule {self.update} needs a ranking, which {self.decision} does not have.")
        if self.parsing == "eip" and not self.noise and not self.maxent:
            raise SettingsError(
                f"eip draws productions until one fits, but {self.decision} without noise has only one."
            )


def _checked(setting: dataclasses.Field[Any], value: Any) -> Any:
    name = setting.name.replace("_", "-")
    choices, low, high = (setting.metadata[key] for key in ("choices", "low", "high"))
    if setting.type is str:
        if not isinstance(value, str):
            raise SettingsError(f"{name} is text, such as '{choices[0] if choices else 'A >> B'}', not {value!r}.")
        value = value.strip()
        if choices and value.lower() not in choices:
            raise SettingsError(f"{name} is one of {', '.join(choices)}, not '{value}'.{suggestion(value, choices)}")
        return value.lower() if choices else value
    if setting.type is bool:
        answers = {"yes": True, "true": True, "no": False, "false": False}
        if str(value).lower() not in answers:
            raise SettingsError(f"{name} is yes or no, not '{value}'.")
        return answers[str(value).lower()]
    try:
        number = int(value) if str(value).isdecimal() else float(value)
    except TypeError, ValueError:
        raise SettingsError(f"{name} is a number, not '{value}'.") from None
    if not low <= number <= high:
        raise SettingsError(f"{name} lies between {low:,} and {high:,}, so it cannot be {value}.")
    if setting.type is int and number != math.floor(number):
        raise SettingsError(f"{name} is a whole number, not {value}.")
    return int(number) if setting.type is int else float(number)
