"""What the tests of the results database share."""

import numpy as np

QUICK = {"steps": 300, "tests": 100, "jobs": 1}


def assert_same_run(found, wanted):
    """Everything that the two runs hold is equal, to the last bit."""
    for name in ("kind", "settings", "data", "test", "details"):
        assert getattr(found.record.result, name) == getattr(wanted.record.result, name), name
    np.testing.assert_equal(_fields(found.record.result.start), _fields(wanted.record.result.start))
    assert len(found.learners) == len(wanted.learners)
    for one, other in zip(found.learners, wanted.learners, strict=True):
        np.testing.assert_equal(_fields(one), _fields(other))
        assert list(map(str, one.paths)) == list(map(str, other.paths))
    assert found.grammar.lexicon == wanted.grammar.lexicon
    assert (found.parent is None) == (wanted.parent is None)
    if found.parent:
        assert_same_run(found.parent, wanted.parent)


def _fields(record):
    return {name: getattr(record, name) for name in record.__dataclass_fields__}
