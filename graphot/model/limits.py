"""Limits on input, all far above real use. docs/limits.md explains each."""

from numbers import Integral

from graphot.model.errors import SettingsError

FILE_BYTES = 100_000_000
LINE_LENGTH = 20_000
NESTING = 20
LEVELS = 64
SEGMENTS = 1_000
CONTINUUM_STEPS = 10_000
GEN_STEPS = 200
INSERTIONS = 100
DISPLACED = 4
TIERS = 8
WHOLE_FORMS = 200_000
TABLEAU_CELLS = 50_000_000
DEFINITIONS = 10_000
OPTIONAL_PARTS = 100
FORM_SYMBOLS = 1_000
RULE_EXPANSIONS = 100_000
TRANSDUCER_STATES = 20_000
TRANSDUCER_ARCS = 3_000_000
LATTICE_ARCS = 3_000_000
SEARCH_LINKS = 12_000_000
SUMMED_LINKS = 8_000_000
LINKS_A_NODE = 6
STORED_BYTES = 2_000_000_000
MARKS = 1_000_000
EPOCHS = 1_000_000
DRAWS = 100_000_000
JOBS = 10_000
COUNT = 1_000_000_000
STEP_CANDIDATES = 50_000
DERIVED_FORMS = 20_000
DERIVED_ARCS = 2_000_000
DERIVED_BRANCHES = 300_000
STANDARD_ERRORS = 2_000
DISCOVERED_SEGMENTS = 250
DISCOVERED_LENGTH = 60
DISCOVERED_MORPHEMES = 20
ACCEPTOR_ARCS = 10_000_000
SAMPLED_WORDS = 1_000_000
SOLVER_SECONDS = 120.0
LISTED_CANDIDATES = 200_000
DATA_BYTES = 8_000_000_000

NARROW = "Let GEN do less, by naming the segments or features that may change, or drop constraints that look far."


def check_count(name: str, value: object, most: int = COUNT, least: int = 1) -> None:
    """Refuse a number of things that is not whole or is out of range. None leaves the choice to the program."""
    if value is not None and not (isinstance(value, Integral) and least <= int(value) <= most):
        raise SettingsError(f"{name} is a whole number of at least {least} and at most {most:,}, not {value}.")
