"""The tables that `discover` reads, as people have them."""

import pytest

import graphot
from graphot.formats.feature_table import read_features
from graphot.formats.paradigms import read_words
from graphot.model.files import Files


def words(text):
    (found,) = read_words(Files({"t": text.encode()}), "t").values()
    return [("+".join(word.meaning), word.form) for word in found.attested], ["+".join(own) for own in found.gaps]


@pytest.mark.parametrize(
    "text",
    [
        "stem\tsg\tpl\nday\ttak\ttage\nway\t\tvege",
        "Nouns of my language\n\nstem,sg,pl\nday,[tak],[tage]\nway,—,[vege]\n",
        "\tsg\tpl\nday\t/tak/\t/tage/\nway\t?\t/vege/",
        "sg\tpl\tgloss\tnotes\ntak\ttage\tday\tcheck this\n-\tvege\tway",
        "sg\tpl\nday\ttak\ttage\nway\tNA\tvege",
        "meaning\tform\nday+sg\ttak\nday + pl\ttage\nway+sg\t\nway+pl\tvege",
    ],
)
def test_layouts_give_the_same_words(text):
    assert words(text) == ([("day+sg", "tak"), ("day+pl", "tage"), ("way+pl", "vege")], ["way+sg"])


def test_a_table_without_names_takes_its_first_forms():
    assert words("nom\tgen\ntak\ttaga\nros\trosa")[0][:2] == [("tak+nom", "tak"), ("tak+gen", "taga")]


def test_glosses_may_have_hyphens():
    assert words("word\tgloss\ntak\tday\ntage\tday-PL")[0] == [("day", "tak"), ("day+PL", "tage")]


def test_a_column_of_categories_is_passed_over():
    rows = ["stem pos sg", "day n tak", "thief n dip", "lot n los", "red adj rot"]
    assert {own for own, _ in words("\n".join(rows).replace(" ", "\t"))[0]} == {
        "day+sg",
        "thief+sg",
        "lot+sg",
        "red+sg",
    }


@pytest.mark.parametrize("cell", ["n/a", "#N/A", "NaN", "–", "?"])
def test_an_empty_cell_may_say_so(cell):
    assert words(f"stem\tsg\tpl\tRemarks\nday\t{cell}\ttage\tchecked")[0] == [("day+pl", "tage")]


@pytest.mark.parametrize("cell", ["tak ~ tag", "tak, tag", "tak/tag", "[tak] ~ [tag]"])
def test_a_cell_can_have_variants(cell):
    assert words(f"stem\tsg\nday\t{cell}")[0] == [("day+sg", "tak"), ("day+sg", "tag")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stem\tsg\tpl\nday\ttak\tta9e", "line 2: The cell of day under pl: 'ta9e' has the unknown symbol '9'"),
        ("stem\tsg\tpl\nday\ttak\tdi tage", "The cell of day under pl: 'di tage' has a space"),
        ("stem\tsg\tsg\nday\ttak\ttage", "Two columns are headed 'sg'"),
        ("stem\t\tpl\nday\ttak\ttage", "Column 2 has no heading"),
        ("stem\tsg\tpl\nday\ttak\ttage\nday\tdis\tdize", "Line 2 is named 'day' too"),
        ("stem\tsg\tpl\n\ttak\ttage\nway\tvek\tvege", "no name in column 1"),
        ("day\ttak\ttage\nway\tvek\tvege\nsack\tzak\tzake", "These look like forms"),
        ("stem\tsg\tpl\nday\t\t-", "no forms"),
        ("meaning\tform\nday++pl\ttage", "names of its morphemes"),
        ("language\tmeaning\tform\nA\tday\ttak\nB\tday\tdej", "several languages"),
        ("stem\tsg\nday\t" + "ta" * 40, "over 60 segments"),
        ("stem\tsg\nday\ttaˈk", "a vowel should follow"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, message, tmp_path):
    (tmp_path / "t.tsv").write_text(text, encoding="utf-8")
    with pytest.raises(graphot.GraphotError, match=message):
        graphot.discover(tmp_path / "t.tsv")


@pytest.mark.parametrize(
    "text",
    [
        "My own chart\nsound\tsyl\tRemarks\tvoice\na\t+\tas in father\t0\nb\t-\t\t+",
        "\tsyl\tvoice\na\t+\t0\nb\t-\t+",
        "syl voice\na + 0\nb − +",
        "segment,syl,voice\na,1,\nb,-1,1",
    ],
)
def test_charts(text):
    assert read_features(Files({"t": text.encode()}), "t") == {
        "a": {"syl": "+", "voice": "0"},
        "b": {"syl": "-", "voice": "+"},
    }


@pytest.mark.parametrize(
    ("row", "message"), [("b\t-\t?", "value of voice for b"), ("a\t-\t-", "twice"), ("b\tno\t-", "cannot be one")]
)
def test_a_mistake_in_a_chart_is_named(row, message):
    with pytest.raises(graphot.DataError, match=f"line 3.*{message}"):
        read_features(Files({"t": f"\tsyl\tvoice\na\t+\t0\n{row}".encode()}), "t")
