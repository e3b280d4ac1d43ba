"""Every notebook runs from top to bottom in an empty folder, and the cell magic holds a rule file."""

import nbformat
import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from nbclient import NotebookClient
from places import ROOT

pytestmark = pytest.mark.slow

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_something(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "commit notebooks without their outputs"
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    # IPython reports a failing display or magic on standard error, and goes on.
    assert not [output for output in outputs if output.output_type == "error" or "Error" in output.get("text", "")]
    assert {"text/html", "image/svg+xml"} & {kind for output in outputs for kind in output.get("data", ())}


def test_the_cell_magic_names_a_grammar_and_points_at_mistakes(tmp_path):
    shell = InteractiveShell(ipython_dir=str(tmp_path))
    shell.extension_manager.load_extension("graphot")
    rules = "level UF |_|\nlevel SF /_/\nsegments a b\ngen UF => SF\n  must {a} -> b\n"
    shell.run_cell_magic("grammar", "mine", rules)
    assert shell.user_ns["mine"].evaluate("ab").winners[0].forms == ("ab", "bb")
    with pytest.raises(UsageError, match="line 7"):
        shell.run_cell_magic("grammar", "", rules + "nonsense here\n")
    with pytest.raises(UsageError, match="name of a variable"):
        shell.run_cell_magic("grammar", "my grammar", rules)
