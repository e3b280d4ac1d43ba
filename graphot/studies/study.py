"""What a study is: a function that measures figures which a paper has published."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from graphot.model.errors import SettingsError


class Measurement(NamedTuple):
    """`published` is as the source prints it, or empty if it has none. A `measured` share is in percent."""

    name: str
    published: str
    measured: float | int | str
    unit: str = "%"
    note: str = ""


@dataclass(frozen=True)
class StudyOptions:
    """`learners`, if given, replaces each of the study's population sizes."""

    learners: int | None = None
    seed: int = 0
    jobs: int | None = None
    scheduler: Any = None
    corpus: str | None = None
    data: str | None = None

    def for_learning(self, learners: int) -> dict[str, Any]:
        """Keywords for `Grammar.learn`."""
        return {
            "learners": self.learners or learners,
            "seed": self.seed,
            "jobs": self.jobs,
            "scheduler": self.scheduler,
        }

    def needed(self, option: str, what: str) -> str:
        """The value of `corpus` or `data`, for a study that cannot do without it."""
        if (value := getattr(self, option)) is None:
            raise SettingsError(f"This study needs `{option}`: {what}")
        return value


class Study(NamedTuple):
    name: str
    about: str
    run: Callable[[StudyOptions], Iterable[Measurement]]
