"""`discover` on small synthetic paradigms, judged through the rule file that it writes."""

import pandas as pd
import pytest
from random_languages import language

import graphot

DEVOICING = """
stem  sg     pl
a     tak    tage
b     rat    rade
c     los    loze
d     lap    labe
e     zak    zake
f     bot    bote
g     mus    muse
h     nal    nale
"""


def table(text):
    heading, *rows = ([cell.strip("_") for cell in line.split()] for line in text.strip().splitlines())
    return pd.DataFrame(rows, columns=heading)


def said(found, meaning):
    return {path.forms[-1] for path in graphot.parse(found.rules).evaluate(meaning).winners}


def discovered(text, **options):
    """With the check that its file gives each form that it was given, and no other."""
    words = table(text)
    found = graphot.discover(words, **options)
    grammar = graphot.parse(found.rules)
    for _, row in words.iterrows():
        for column in (own for own in words.columns[1:] if row[own]):
            assert {path.forms[-1] for path in grammar.evaluate(f"{row.iloc[0]}+{column}").winners} == {row[column]}
    return found


def strata(found):
    return found.rules.count("\nrank ")


def test_final_devoicing_is_one_constraint_over_ident():
    found = discovered(DEVOICING + "i _ nige")
    assert [found.lexicon[stem] for stem in "abcdefghi"] == [
        "tag",
        "rad",
        "loz",
        "lab",
        "zak",
        "bot",
        "mus",
        "nal",
        "nig",
    ]
    assert (found.lexicon["sg"], found.lexicon["pl"], found.error) == ("∅", "e", 0)
    assert found.ranking().tiers() == [["*[+voice -sonorant]#"], ["Ident(voice)"]]
    assert found.predictions.values.tolist() == [["i+sg", "nik"]] and said(found, "i+sg") == {"nik"}


def test_the_direction_follows_the_words_that_do_not_alternate():
    found = discovered(
        DEVOICING.replace("zak    zake", "zag    zage")
        .replace("bot    bote", "bod bode")
        .replace("mus    muse", "muz muze")
    )
    assert [found.lexicon[stem] for stem in "abe"] == ["tak", "rat", "zag"]


def test_words_without_alternations_get_no_constraints():
    found = discovered("stem sg pl\na ta tana\nb kip kipna\nc mol molna")
    assert found.lexicon == {"a": "ta", "b": "kip", "c": "mol", "sg": "∅", "pl": "na"}
    assert not found.grammar.constraints and "put together" in repr(found)


def test_prefixes_and_circumfixes():
    found = discovered("""
        stem  bare   my        did
        a     pal    ampal     gepalt
        b     bosi   ambosi    gebosit
        c     tun    antun     getunt
        d     dira   andira    gedirat
        e     kel    aŋkel     gekelt
        f     gomu   aŋgomu    gegomut
        g     ila    amila     geilat
        h     oso    amoso     _
    """)
    assert (found.lexicon["my"], found.lexicon["did"]) == ("am_", "ge_t")
    assert list(found.alternations["constraint"]) == ["Agree(place)"] and said(found, "h+did") == {"geosot"}


def test_harmony_spreads_through_any_number_of_affixes():
    stems = {"a": "ev", "b": "kil", "c": "tep", "d": "sin", "e": "dal", "f": "kɯz", "g": "sap", "h": "kan"}
    words = {}
    for name, stem in stems.items():
        e, i = "ei" if stem[-2] in "ei" else "aɯ"
        words |= {name: stem, f"{name}+pl": f"{stem}l{e}r", f"{name}+gen": f"{stem}{i}n"}
        words |= {f"{name}+pl+gen": f"{stem}l{e}r{i}n", f"{name}+loc": f"{stem}m{e}"}
    found = graphot.discover(words)
    assert {name: found.lexicon[name] for name in stems} == stems and found.error == 0
    assert said(found, "a+pl+gen+loc") == {"evlerinme"} and said(found, "e+pl+gen+loc") == {"dallarɯnma"}


def test_an_affix_may_be_named_before_its_root():
    roots = {"go": "ta", "eat": "mosi", "see": "kel", "run": "bunu"}
    found = graphot.discover(
        roots
        | {f"neg+{name}": f"wa{root}" for name, root in roots.items()}
        | {f"pl+{name}": f"{root}lim" for name, root in roots.items()}
    )
    assert (found.lexicon["neg"], found.lexicon["pl"]) == ("wa_", "_lim") and said(found, "neg+pl+go") == {"watalim"}


OPAQUE = """
stem sg   pl
a    lut  lodi
b    vus  vozi
c    ruk  rogi
d    ʒup  ʒobi
e    bur  buri
m    mul  muli
n    dup  dupi
o    gut  guti
p    suk  sogi
q    put  podi
r    kus  kozi
f    kot  koti
g    nos  nosi
h    sok  soki
i    trut trudi
j    grus gruzi
k    trup trupi
l    dom  domi
"""


def test_opaque_data_get_a_second_stratum_and_forms_that_never_surface_whole():
    found = discovered(OPAQUE)
    assert strata(found) == 2 and "strata into Stratum1 >> into SF" in found.rules
    assert [found.lexicon[stem] for stem in "abcdi"] == ["lod", "voz", "rog", "ʒob", "trud"]


def test_an_underlying_form_mixes_what_different_words_show():
    found = discovered("""
        stem bare  long
        a    mat   madiː
        b    dam   daːmiː
        c    lip   liːbiː
        d    tus   tuːziː
        e    kok   koːgiː
        f    nit   niːtiː
        g    sap   sapiː
        h    rul   ruliː
        i    pos   posiː
    """)
    assert [found.lexicon[stem] for stem in "cde"] == ["liːb", "tuːz", "koːg"]


@pytest.mark.parametrize(
    ("rows", "change", "stem"),
    [
        (
            "a katel katla/b pamer pamra/c sogen sogna/d bidem bidma/e tel tela/f makel makela/g rasen rasena/"
            "h sok soka",
            "∅ → e",
            "katl",
        ),
        ("a tal talka/b pam pampa/c son sonta/d bir birda/e tel tela/f mak maka/g ran rana/h sop sopa", "→ ∅", "talk"),
        (
            "a kalt katla/b parm pamra/c sorg sogra/d bild bidla/e talk talka/f marp marpa/g rand randa/h solb solba",
            "→",
            "katl",
        ),
    ],
)
def test_segments_come_go_and_change_places(rows, change, stem):
    found = discovered("stem sg pl\n" + rows.replace("/", "\n"))
    assert found.error == 0 and found.lexicon["a"] == stem
    assert len(found.alternations) == 1 and change in found.alternations["change"][0]


def test_the_last_of_any_two_consonants_is_deleted():
    stems = ["last", "mist", "pend", "kold", "rask", "belt", "pat", "rok", "sil", "mad"]
    found = discovered("\n".join(["stem sg pl", *(f"{own} {own[:3]} {own}i" for own in stems)]))
    assert found.error == 0 and "No-Skipping" in found.grammar.constraints


def test_a_suppletive_affix_is_listed_with_its_condition():
    stems = ["pam", "sol", "kit", "nun", "rak", "tam", "pa", "solo", "kiti", "nu", "ra", "temo"]
    rows = [f"s{at} {stem} {stem}{'gawu' if stem[-1] in 'aiou' else 'i'}" for at, stem in enumerate(stems)]
    found = discovered("\n".join(["stem bare nom", *rows, "x lupe _", "y lup _"]))
    assert found.error == 0 and not len(found.alternations) and len(found.allomorphs) == 1
    assert list(found.predictions["form"]) == ["lupegawu", "lupi"] and "shorter than deriving" in repr(found)


def test_one_word_makes_no_allomorph_for_a_class():
    stems = ["pat", "sil", "mun", "nes", "dok", "kuna", "toki", "rapu", "bala", "simi"]
    rows = [f"{stem} {stem} {stem}{'lar' if stem[-1] in 'aiu' else 'im'}" for stem in stems]
    found = discovered("\n".join(["stem sg pl", *rows, "sheep ʃip ʃip", "cap kap _"]))
    assert list(found.predictions["form"]) == ["kapim"]


def test_a_cell_that_cannot_be_predicted_is_named(caplog):
    words = {"dog": "kan", "dog+pl": "kani", "dog+neg": "nakan", "dog+pl+neg": "", "bird+pl": ""}
    assert list(graphot.discover(words).predictions["form"]) == ["nakani"]
    assert "No form is predicted for bird+pl," in caplog.text


def test_what_python_gives():
    assert graphot.discover(table(DEVOICING).set_index("stem")).lexicon["a"] == "tag"
    for odd in (None, {"pata": 3}, {"stem": ["a"], "sg": ["tak"]}):
        with pytest.raises(graphot.DataError, match="A word is"):
            graphot.discover(odd)


@pytest.mark.parametrize("odd", ["i mus mise", "i wek woke"])
def test_a_lone_exception_is_listed_and_counts_as_an_error(odd):
    found = discovered(DEVOICING + odd)
    assert len(found.unexplained) == 1 and found.error == 1 / 18 and found.lexicon["a"] == "tag"
    assert "17 of the 18 forms" in repr(found)


def test_variation_gets_weights():
    stems = ["last", "mist", "pend", "kold", "rask", "belt"]
    words = [(f"{stem}+ing", f"{stem}iŋ", 10) for stem in stems] + [(stem, stem, 3) for stem in stems]
    words += [(stem, stem[:-1], 7) for stem in stems] + [(own, own, 10) for own in ("pat", "rok", "sil", "mad")]
    found = graphot.discover([*words, ("rest+ing", "restiŋ"), ("rest", "?")])
    assert list(found.predictions["form"]) == ["res ~ rest"]
    assert found.settings.decision == "maxent" and found.error == 0 and found.lexicon["last"] == "last"
    assert graphot.parse(found.rules).distribution("mist")["mis"] == pytest.approx(0.7, abs=0.07)


def test_marks_of_stress_come_back_as_they_were_typed():
    found = discovered("""
        stem sg       pl
        a    ˈpata    paˈtami
        b    kiˈlomu  kiloˈmumi
        c    ˈsuni    suˈnimi
        d    taˈkani  takaˈnimi
        e    ˈmolo    moˈlomi
        f    _        niˈkumi
    """)
    assert found.error == 0 and list(found.predictions["form"]) == ["ˈniku"]
    assert "Ident(stress)" in found.grammar.constraints


def test_a_chart_gives_the_features_of_any_symbols(tmp_path):
    chart = tmp_path / "chart.txt"
    chart.write_text("\tsyll\tweak\tlab\nAA\t+\t0\t0\nB\t-\t+\t+\nP\t-\t-\t+\nD\t-\t+\t-\nT\t-\t-\t-\n")
    words = {"a": "T AA P", "b": "P AA T", "c": "D AA P", "d": "B AA T", "e": "T AA T", "f": "P AA P"}
    plurals = {"a": "T AA B", "b": "P AA D", "c": "D AA B", "d": "B AA D", "e": "T AA T", "f": "P AA P"}
    found = graphot.discover(words | {f"{name}+pl": f"{form} AA" for name, form in plurals.items()}, features=chart)
    assert found.lexicon == plurals | {"pl": "AA"} and "Ident(weak)" in found.grammar.constraints


def test_names_stay_as_they_were_given():
    words = table(DEVOICING).set_axis(["gloss", "nom. sg", '1sg+obj "x"'], axis=1)
    words["gloss"] = ["to go", "50%", "a, b", "from here", "add", "<b>", "look after", "x = y"]
    found = graphot.discover(words)
    assert found.error == 0 and "<b>" not in found._repr_html_()
    for name, singular, plural in words.values:
        assert (said(found, f"{name}+nom. sg"), said(found, f'{name}+1sg+obj "x"')) == ({singular}, {plural})


def test_a_seed_gives_one_result():
    assert graphot.discover(table(OPAQUE), seed=3).rules == graphot.discover(table(OPAQUE), seed=3).rules


@pytest.mark.slow
@pytest.mark.parametrize("ranked", [True, False])
def test_the_lexicons_of_random_grammars_are_recovered(ranked):
    languages = [language(seed, ranked, 25) for seed in range(3)]
    found = [graphot.discover(own.words) for own in languages]
    assert sum(own.recovered(one.lexicon) for own, one in zip(languages, found, strict=True)) / 3 > 0.85
    assert max(one.error for one in found) < 0.05


@pytest.mark.slow
def test_a_long_list_is_searched_on_a_sample():
    made = language(5, False, 450)
    found = graphot.discover(made.words)
    assert made.recovered(found.lexicon) > 0.97 and found.error < 0.01
    assert "data wanted" in found.rules and len(found.grammar.data) == len(made.words)


def test_the_command_writes_reports_and_stores(cli, tmp_path):
    table(DEVOICING + "i _ nige\nj wek woke").to_csv(tmp_path / "words.csv", index=False)
    printed = cli("discover", "words.csv", "-o", "out.ot", "--name", "mine")
    assert all(part in printed for part in ("LEXICON", "ALTERNATIONS", "☞", "UNEXPLAINED", "nik", "run 1"))
    assert printed.partition("Stored as")[0] in cli("runs", "show", "mine")
    assert cli("sql", "SELECT meaning, form FROM predicted_cells", "--json")["rows"] == [["i+sg", "nik"]]
    assert cli("sql", "SELECT form FROM unexplained", "--json")["rows"] in ([["wek"]], [["woke"]])
    assert cli("sql", "SELECT words FROM alternations", "--json")["rows"] == [[4]]
    for command in ("check", "solve", "learn", "fit", "typology", "predict"):
        cli(command, "out.ot")
    assert cli("eval", "out.ot", "a+sg", "--run", "mine", "--json")["winners"][0]["forms"][-1] == "tak"
    assert "discover its words again" in cli("runs", "repeat", "mine", status=2)
    assert isinstance(graphot.Store("graphot.db").load("mine"), graphot.Discovery)


def test_no_file_is_lost(cli, tmp_path):
    table(DEVOICING).to_csv(tmp_path / "words.csv", index=False)
    assert "would be lost" in cli("discover", "words.csv", "-o", "words.csv", status=2)
    assert "database" in cli("discover", "words.csv", "-o", "graphot.db", status=2)
    (tmp_path / "out.ot").write_text("my edits")
    for _ in range(2):
        assert cli("discover", "words.csv", "-o", "out.ot", "--json")["lexicon"]["a"] == "tag"
    assert [path.read_text() for path in tmp_path.glob("*.bak")] == ["my edits"]


def test_russian_devoicing(shared):
    found = graphot.discover(shared / "paradigms" / "problems" / "Odden_68_69_Russian.tsv")
    assert found.error == 0 and found.ranking().tiers() == [["*[+voice -sonorant]#"], ["Ident(voice)"]]
