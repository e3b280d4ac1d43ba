"""Positions that a later step will give to a segment, guessed where a change is marked and checked by that step.

A guess is a role of its own, which no pattern can name. A segment that a later step deletes must have been `doomed`.
"""

from typing import NamedTuple

from graphot.model.symbols import FOOT_ROLES, POSITIONS, STRESS_ROLES, STRESSES, SYLLABLE_ROLES, Symbol


class Guessing(NamedTuple):
    """`positions` has the roles that each guess stands for, out of all `roles` of one kind of structure."""

    roles: tuple[str, ...]
    positions: dict[str, tuple[str, ...]]
    doomed: str

    def made_for(self, symbol: Symbol) -> str | None:
        return next((role for role in symbol.roles if role in self.positions or role == self.doomed), None)

    def placed(self, symbol: Symbol, guess: str) -> Symbol:
        """The symbol as it will be if the guess is right."""
        return symbol.without(*self.roles).given(*self.positions.get(guess, ()))

    def confirmed(self, symbol: Symbol, roles: tuple[str, ...]) -> Symbol | None:
        """The symbol without its guess, or None if that was for other roles."""
        if (guess := self.made_for(symbol)) is None:
            return symbol
        return symbol.without(guess) if {*self.positions.get(guess, ())} == {*roles} else None


IN_SYLLABLE = Guessing(SYLLABLE_ROLES, {f"?{name}": roles for name, roles in POSITIONS.items()}, "?no-syllable")
IN_FOOT = Guessing(
    (*FOOT_ROLES, *STRESS_ROLES),
    {
        "?main": ("footed", *STRESSES["1"]),
        "?secondary": ("footed", *STRESSES["2"]),
        "?weak": ("footed",),
        "?unfooted": ("unfooted",),
    },
    "?no-foot",
)
GUESSINGS = IN_SYLLABLE, IN_FOOT

Guesses = tuple[tuple[str, ...], ...]
"""For each of GUESSINGS, the guesses that a step may make."""

NO_GUESSES: Guesses = (), ()
