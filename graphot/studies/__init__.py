"""The published studies, run again. Each module has a tuple STUDIES."""

from typing import Any

from graphot.api.keywords import refusing_unknown
from graphot.model.errors import SettingsError, suggestion
from graphot.studies import chapter3, chapter4, chapter5, interactions, stress
from graphot.studies.study import Measurement, Study, StudyOptions

STUDIES: dict[str, Study] = {
    study.name: study for module in (chapter3, chapter4, chapter5, stress, interactions) for study in module.STUDIES
}


@refusing_unknown
def replicate(
    name: str,
    *,
    learners: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: Any = None,
    corpus: str | None = None,
    data: str | None = None,
) -> list[Measurement]:
    """Run a study, and give each of its figures with a `name`, as `published` and as `measured`.

    `learners` replaces the study's population sizes. Some studies need a `corpus` folder or a `data` file.

    >>> graphot.replicate("stress-demotion", learners=1)[0].name
    'latin, EDCD, ties pooled: every form right'
    """
    if name not in STUDIES:
        raise SettingsError(f"There is no study '{name}'.{suggestion(name, STUDIES)} There are {', '.join(STUDIES)}.")
    return list(STUDIES[name].run(StudyOptions(learners, seed, jobs, scheduler, corpus, data)))
