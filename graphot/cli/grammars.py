"""Commands that ask about one grammar."""

from typing import Any

from graphot.cli.app import app
from graphot.cli.options import FormText, Json, Question, with_question
from graphot.cli.output import path_json, print_json


@app.command("eval")
@with_question("noise")
def evaluate(asked: Question, form: FormText, json: Json = False) -> None:
    """Show the optimal paths of a form or a pair, and under MaxEnt the probabilities of its outputs."""
    evaluation = asked.grammar.evaluate(form, **asked.keywords)
    if json:
        winners = list(map(path_json, evaluation.winners))
        answer: dict[str, Any] = {"candidates": evaluation.candidates, "ties": evaluation.ties, "winners": winners}
        if evaluation.ranking.maxent:
            outputs = [{"form": form, "probability": chance} for form, chance in evaluation.outputs.items()]
            answer |= {"outputs": outputs, "notes": evaluation.caveats()}
        print_json(answer)
    else:
        print(evaluation.summary(marks=True))
