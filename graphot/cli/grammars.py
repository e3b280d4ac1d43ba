"""Commands that ask about one grammar."""

from typing import Any

from graphot.cli.app import app
from graphot.cli.options import FormText, Json, Ranked, with_settings, with_span, with_speaker
from graphot.cli.output import path_json, print_json


@app.command("eval")
@with_speaker
@with_span
@with_settings("rank", "strata", "decision", "noise")
def evaluate(
    speaker: Ranked, form: FormText, span: dict[str, Any], settings: dict[str, Any], json: Json = False
) -> None:
    """Show the optimal paths of a form or a pair, and under MaxEnt the probabilities of its outputs."""
    evaluation = speaker.grammar.evaluate(form, **span, ranking=speaker.ranking, **settings)
    if json:
        winners = list(map(path_json, evaluation.winners))
        answer: dict[str, Any] = {"candidates": evaluation.candidates, "ties": evaluation.ties, "winners": winners}
        if evaluation.ranking.maxent:
            outputs = [{"form": form, "probability": chance} for form, chance in evaluation.outputs.items()]
            answer |= {"outputs": outputs, "notes": evaluation.caveats()}
        print_json(answer)
    else:
        print(evaluation.summary(marks=True))
