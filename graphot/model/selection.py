"""Which constraints a name, a template or a group stands for."""

from collections.abc import Iterable, Mapping

from graphot.model.constraints import FIELD, Home, matcher
from graphot.model.errors import Place, RuleError, SettingsError, suggestion
from graphot.model.levels import find_level
from graphot.model.schedule import in_ranking
from graphot.model.spec import Spec

GROUPS = ("markedness", "faithfulness", "all")


def declared(spec: Spec) -> dict[str, Home]:
    """The constraints that are known before any lattice is made: all but the members of families."""
    homes: dict[str, Home] = {}
    for constraint in spec.constraints:
        if (spec.tableaus is not None or not FIELD.search(constraint.name)) and constraint.name not in spec.dropped:
            homes.setdefault(spec.qualified(constraint.name, constraint.home), constraint.home)
    return in_strata(spec, homes)


def in_strata(spec: Spec, homes: Mapping[str, Home]) -> dict[str, Home]:
    """The same constraints, with one for each stratum and cophonology that ranks them."""
    schedule = spec.schedule
    pairs = [(name, home) for plain, home in homes.items() for name in schedule.names(plain, home.level)]
    return dict(sorted(pairs, key=lambda pair: schedule.position(pair[0])) if schedule.rankings else pairs)


def home_of(spec: Spec, name: str) -> Home | None:
    """Where the grammar has a constraint or a member of a family, dropped or not. None if it has no such name."""
    plain, name = spec.unqualified(name), spec.schedule.parted(name)[0]
    fitting = [c for c in spec.constraints if c.name == plain]
    if not fitting and spec.tableaus is None:
        fitting = [c for c in spec.constraints if matcher(c.name).fullmatch(plain)]
    return next((c.home for c in fitting if plain == name or spec.qualified(plain, c.home) == name), None)


def is_group(spec: Spec, target: str) -> bool:
    target = spec.schedule.parted(target)[0]
    named = target in spec.short_names or any(constraint.name == target for constraint in spec.constraints)
    return not named and (target in GROUPS or target.partition(" ")[0] in ("on", "into"))


def check_groups(spec: Spec, targets: Iterable[str], place: Place | None) -> None:
    """A group that no constraint or family is in would change nothing."""
    for target in (spec.schedule.parted(target)[0] for target in targets if is_group(spec, target)):
        if not _selected(spec, target, {str(number): c.home for number, c in enumerate(spec.constraints)}, place):
            hint = (
                " In listed tableaus, faithfulness is a name that begins with Ide, Id(, Fai, Max, Dep, Map, *Map or F:."
            )
            message = f"No constraint is in the group '{target}'.{hint if spec.tableaus else ''}"
            raise RuleError(message, place and place.pointing_at(target))


def select(spec: Spec, target: str, homes: Mapping[str, Home], place: Place | None = None) -> list[str]:
    """A member of a family that has not been met selects nothing; a name that no constraint can have is an error."""
    schedule = spec.schedule
    if not schedule.rankings:
        return _selected(spec, target, homes, place)
    (target, wanted), parted = schedule.parted(target), {name: schedule.parted(name) for name in homes}
    if other := schedule.parted(target)[1]:
        raise RuleError(f"This line is in the block of {wanted}, but it names a constraint of {other}.", place)
    if place and (spaced := schedule.parted(" (".join(target.rsplit("(", 1))))[1] and not home_of(spec, target):
        raise RuleError(f"A space goes before a stratum's name, as in '{in_ranking(*spaced)}'.", place)
    chosen = set(_selected(spec, target, {parted[name][0]: home for name, home in homes.items()}, place))

    def ranking_of(name: str) -> str:
        is_left = schedule.parallel and homes[name].level == schedule.level
        return parted[name][1] or (schedule.strata[-1].name if is_left else "")

    return [name for name in homes if parted[name][0] in chosen and wanted in ("", ranking_of(name))]


def _selected(spec: Spec, target: str, homes: Mapping[str, Home], place: Place | None) -> list[str]:
    target = spec.short_names.get(target, target)
    if target in homes:
        return [target]
    if target in GROUPS:
        return [name for name, home in homes.items() if target == "all" or home.mapping == (target == "faithfulness")]
    word, _, rest = target.partition(" ")
    if word in ("on", "into"):
        try:
            level = find_level(spec.levels, rest.rpartition("=>")[2].strip())
        except SettingsError as error:
            raise RuleError(error.message, place and place.pointing_at(rest)) from None
        kinds = (True, False) if word == "into" else ("=>" in rest,)
        return [name for name, home in homes.items() if home.level == level and home.mapping in kinds]
    known = [constraint.name for constraint in spec.constraints]
    example = FIELD.sub("x", spec.unqualified(target))
    if not any(matcher(name).fullmatch(example) or matcher(target).fullmatch(FIELD.sub("x", name)) for name in known):
        hint = suggestion(target, [*known, *spec.short_names, *GROUPS])
        raise RuleError(f"There is no constraint '{target}'.{hint}", place and place.pointing_at(target))
    if not (spec.apart or FIELD.search(target)):
        return []
    return [name for name in homes if matcher(target).fullmatch(spec.unqualified(name))]
