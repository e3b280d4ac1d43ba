"""Data, lexicons and tables of values, as people save them."""

import io
import unicodedata

import openpyxl
import pytest

from graphot.formats import read_data, read_lexicon, read_priors, read_values, safe_cell, write_data
from graphot.model.data import Datum
from graphot.model.errors import DataError
from graphot.model.files import Files, decode
from graphot.model.levels import Continuum, Level

LEVELS = (Level("UF", ("|", "|")), Level("SF", ("/", "/")), Level("PF", ("[", "]")))
CLEAN = "input\toutput\tcount\nDET{the}, N{été}*\tlété\t2.5\nNA\t007\t1200\n"
EXPECTED = [({0: "DET{the}, N{été}*", 2: "lété"}, 2.5), ({0: "NA", 2: "007"}, 1200)]


def held(content):
    return Files({"f": content.encode() if isinstance(content, str) else content}), "f"


def data(content, levels=LEVELS):
    return [(datum.forms, datum.count) for datum in read_data(*held(content), levels)]


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize("text", ["", "ʃ→", "\n☞", "ɔ̃", "bɔ̃\t∅\n", "é" * 5000 + "ʁ"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_short_and_phonetic_text_is_decoded(text, encoding):
    assert decode(text.encode(encoding), "f") == text


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.partition("\n")[2],
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", "   "),
        "sep=;\n" + CLEAN.replace("\t", ";").replace("2.5", "2,5").replace("1200", "1.200"),
        CLEAN.replace("1200", "1,200"),
        CLEAN.replace("\t", " \t ").replace("\n", "\t\r\r"),
        "My corpus, 2020\n\n" + CLEAN,
        CLEAN.encode("latin-1"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        unicodedata.normalize("NFD", CLEAN).encode("utf-8-sig"),
        'Token frequency,FORM,Meaning\n2.5,lété,"DET{the}, N{été}*" \n1200,"007",NA\n0,a,b',
        workbook([["Notes"]], [[], [None, "DET{the}, N{été}*", "lété", 2.5], [None, "NA", "007", 1200]]),
    ],
)
def test_every_way_of_saving_gives_the_same_data(content):
    assert data(content) == EXPECTED


@pytest.mark.parametrize(
    ("content", "forms"),
    [
        ("[L1 L]\n", {2: "[L1 L]"}),
        ("overt,count\nbit,1\n", {2: "bit"}),
        ("pf,sf,uf\nc,b,a\n", {0: "a", 1: "b", 2: "c"}),
        ("UF\tSF\na\tb\n", {0: "a", 1: "b"}),
        ('pata\t"pata\n', {0: "pata", 2: '"pata'}),
        ("n\tn\n", {0: "n", 2: "n"}),
        ("form\tfɔrm\n", {0: "form", 2: "fɔrm"}),
        ('"ooTextFile" "PairDistribution" 1 "[a]" "|b|" 1', {0: "|b|", 2: "[a]"}),
        (r'"ooTextFile" "PairDistribution" 1 "a" "c \-> b" 1', {0: "a", 1: "b", 2: "c"}),
        ('"ooTextFile" "Distributions" 1 "" 1 "[L1 L]" 1', {2: "[L1 L]"}),
        ('"ooTextFile"\n"PairDistribution"\n1 pairs\n"" "[L1 L]" 1 3,4 |L L|\n', {0: "|L L|", 2: "[L1 L]"}),
    ],
)
def test_forms_go_to_their_levels(content, forms):
    assert data(content) == [(forms, 1)]


def test_further_columns_and_places_are_kept():
    (datum,) = read_data(*held("Title\nspeaker;input;output\nAnn;a;b\n"), LEVELS)
    assert (datum.extra, datum.place.line) == ({"speaker": "Ann"}, 3)


@pytest.mark.parametrize(("head", "form"), [("F1", "410.5"), ("F1 (Hz)", "410.5Hz"), ("f1_bark", "410.5Bark")])
def test_measured_tokens(head, form):
    levels = (Level("Word"), Level("Sound", kind="names", continuum=Continuum("F1", 2, 8, 0.1, "Bark")))
    assert data(f"word;{head};carrier\nchica;410,5;tʃVka\n", levels) == [({0: "chica", 1: f"tʃVka {form}"}, 1)]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("a\tb\t1\nc\td\t1,234\n", 2, "ambiguous"),
        ("a,b,1\nc,d,many\n", 2, "not a number"),
        ("a,b,-1\n", 1, "negative"),
        ("a,b,1\na,c,\n", 2, "0 for a loser"),
        ("a,b\nc\n", 2, "missing"),
        ("input,output,count\na,b,2,5\n", 2, "4 cells"),
        ('a,b\nc,"d\n', 2, "quote"),
        ("lemma,form\na,b\n", 1, "Is 'lemma' the input"),
        ("input,output,output\na,b,c\n", 1, "Two columns"),
        ("bid bit 60\n", 1, "Part the columns"),
        ('2 pairs\n"" "b" 1 1 a\n', 1, "declares 2"),
        (workbook([["a", "b"]], [["c", "d"]]), 0, "Several sheets"),
        (b"PK\3\4 broken", 0, "workbook"),
        (b"\x89PNG\0\0", 0, "not a text file"),
        ("", 0, "no data"),
    ],
)
def test_an_ambiguous_file_is_refused_with_cause_and_line(content, line, cause):
    with pytest.raises(DataError, match=cause) as refusal:
        data(content)
    assert refusal.value.place[:2] == ("f", line)


def test_lexicon_with_and_without_a_header():
    expected = {"N{an.g=M}": ("ɑ̃", "nɑ̃"), "N{num=PL}": ("∅",)}
    assert read_lexicon(*held("N{an.g=M},ɑ̃\nN{num=PL},∅\nN{an.g=M},nɑ̃\n")) == expected
    assert read_lexicon(*held("Nouns\nMorph;Morpheme\nɑ̃;N{an.g=M}\n∅;N{num=PL}\nnɑ̃;N{an.g=M}\n")) == expected
    with pytest.raises(DataError, match=r"line 2.*∅"):
        read_lexicon(*held("a,b\nc,\n"))


def test_van_leussens_notation():
    lexicon = held("Key Value\n“an”.g[M].num[PL]_N\ta\n“an”.g[M]_N\ta\ng[F]_ADJ\tə\n")
    assert list(read_lexicon(*lexicon)) == ["N{an.g=M num=PL}", "N{an.g=M}", "ADJ{g=F}"]
    assert list(read_lexicon(*lexicon, {"N": ()})) == ["N{an g=M num=PL}", "N{an g=M}", "ADJ{g=F}"]


def test_values_and_priors():
    assert read_values(*held("Weight;Constraint\n1,5;Max\n−2;*Coda\n")) == {"Max": 1.5, "*Coda": -2}
    assert read_priors(*held("Max\t0\t1e5\n")) == {"Max": (0, 1e5)}
    with pytest.raises(DataError, match=r"line 2.*another number"):
        read_values(*held("Max,1\nMax,2\n"))
    with pytest.raises(DataError, match="above zero"):
        read_priors(*held("Max,0,0\n"))


def test_cells_never_become_formulas():
    cells = ["=1+1", "+ta", "-a", "@x", "-1.5", "ta"]
    assert list(map(safe_cell, cells)) == ["'=1+1", "'+ta", "'-a", "'@x", "-1.5", "ta"]


@pytest.mark.parametrize("extension", ["tsv", "csv", "PairDistribution", "Distributions"])
@pytest.mark.parametrize("numbers", [(0, 2), (2,), (0, 1), (1, 2), (0, 1, 2)])
def test_data_round_trip(tmp_path, extension, numbers):
    written = [Datum(dict.fromkeys(numbers, form), 1.125) for form in ("=a", 'b"; c', "d, ɔ̃", "'-e", "007")]
    path = tmp_path / f"data.{extension}"
    assert write_data(written, LEVELS, path) == []
    read = read_data(Files(), str(path), LEVELS)
    assert [Datum({n: LEVELS[n].bare(form) for n, form in d.forms.items()}, d.count) for d in read] == written


def test_lost_columns_are_reported_and_a_refusal_leaves_the_old_file(tmp_path):
    path = tmp_path / "data.PairDistribution"
    (note,) = write_data([Datum({0: "a", 2: "b"}, extra={"speaker": "Ann"})], LEVELS, path)
    assert "speaker" in note
    before = path.read_bytes()
    with pytest.raises(DataError, match="Write a table"):
        write_data([Datum({1: "a"})], [Level(level.name) for level in LEVELS], path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]
    with pytest.raises(DataError, match="cannot be written"):
        write_data([Datum({2: "a"})], LEVELS, tmp_path / "absent" / "data.tsv")


def test_a_title_that_speaks_of_counts_is_no_header():
    files = Files({"f": b"200 tokens of each word\ninput\toutput\tcount\na\tb\t3\n"})
    assert [(d.forms, d.count) for d in read_data(files, "f", (Level("UF"), Level("SF")))] == [({0: "a", 1: "b"}, 3)]
