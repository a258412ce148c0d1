"""Which columns of a wide table are people's grades or ratings. None is, merely because nothing else claims it."""

import re
import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from station.core.language import tr
from station.core.tables.account import USE
from station.core.tables.grids import UNSAVED_FORMULA
from station.core.tables.headings import is_descriptive, words_of
from station.core.tables.table import InputTable
from station.core.text import word_set

_PERSON_WORDS = word_set("evaluator grader rater judge analyst observer scorer avaliador avaliadora analista")
_DERIVED_WORDS = word_set(
    """consensus majority final agreed agreement result verdict decision mode median mean average avg sum total sd
    overall reference truth true suggested suggestion predicted model auto consenso maioria resultado decisao moda
    mediana media soma geral referencia sugestao modelo"""
)
_TRAIT_WORDS = word_set(
    """lodging height stand disease blight flowering heading maturity moisture weight length width emergence days
    colour color acamamento altura estande doenca ferrugem floracao maturacao umidade peso comprimento emergencia"""
)
_CHANCE = 0.02
"""A column that follows the others more closely than a person would, but for this chance, is asked about."""
_FEWEST_TO_COMPARE = 8
_MOST_COMPARED = 20
_MOST_CODES = 10

Score = Callable[[str], float | None]
"""The place of a cell's text on the scale, or None if it is no grade or rating."""


def find_panel(table: InputTable, candidates: Sequence[str], score: Score, *, are_ratings: bool) -> list[str]:
    """Uses, passes over or asks about each of the candidates, and returns those that it uses."""
    cells = {column: [row.text(column) for row in table.rows] for column in candidates}
    chosen = [column for column in candidates if table.said_of(column) == USE]
    undecided = []
    for column in candidates:
        if column in chosen:
            continue
        why = _why_nobodys(column, cells[column])
        if why is None:
            undecided.append(column)
        elif not are_ratings and _DERIVED_WORDS.isdisjoint(words_of(column)) and _is_full(cells[column], score):
            table.ask(column, tr("It is not like the other people's columns. Is it one person's?"))
        else:
            table.pass_over(column, why)
    scores = {column: _scored(cells[column], score) for column in chosen + undecided}
    graded = [column for column in undecided if _share_graded(cells[column], scores[column]) > 0.5]
    named = [column for column in undecided if _names_a_person(column)]
    certain = chosen + [column for column in named if column in graded or are_ratings]
    panel = {column: scores[column] for column in candidates if column in certain or column in graded}
    for column in undecided:
        if column in certain:
            continue
        if column not in graded:
            _settle_ungraded(table, column, cells[column], scores[column], is_named=column in named, others=named)
        elif are_ratings and certain and _is_off_scale(scores[column], [scores[other] for other in certain]):
            table.pass_over(column, tr("its numbers are not on the graders' scale"))
        elif column == list(panel)[-1] and _follows_the_others(column, panel, are_ratings=are_ratings):
            table.ask(column, tr("It is the majority or the mean of the others. Is it one more person's?"))
        elif len(named) > 1 or (are_ratings and not _rates_like_the_others(column, panel)):
            table.ask(column, tr("It is not like the other people's columns. Is it one person's?"))
        else:
            chosen.append(column)
    members = [column for column in candidates if column in certain or column in chosen]
    table.use(*members, role=USE)
    return members


def _why_nobodys(heading: str, cells: Sequence[str]) -> str | None:
    words = words_of(heading)
    if not any(cells):
        return tr("it is empty")
    if not _DERIVED_WORDS.isdisjoint(words):
        return tr("worked out from the others")
    if not _TRAIT_WORDS.isdisjoint(words):
        return tr("another trait")
    return tr("notes, dates or places") if is_descriptive(heading) else None


def _is_full(cells: Sequence[str], score: Score) -> bool:
    """Of grades, which notes and places seldom are."""
    return bool(np.isfinite(_scored(cells, score)).sum() > len(cells) / 2 and UNSAVED_FORMULA not in cells)


def _names_a_person(heading: str) -> bool:
    """As ``B``, ``R2`` and ``Evaluator 3`` do. A word may be a name, or anything else."""
    return bool(re.fullmatch(r"[A-Z]\d{0,2}|\d{1,2}", heading)) or not _PERSON_WORDS.isdisjoint(words_of(heading))


def _scored(cells: Sequence[str], score: Score) -> np.ndarray:
    """NaN where there is no score. A formula counts as one, so that its column is not dropped."""
    scores = {cell: 0 if cell == UNSAVED_FORMULA else score(cell) for cell in set(cells) if cell}
    return np.array([scores.get(cell) for cell in cells], float)


def _share_graded(cells: Sequence[str], scores: np.ndarray) -> float:
    filled = sum(cell not in ("", ".") for cell in cells)
    return float(np.isfinite(scores).sum() / max(filled, 1))


def _settle_ungraded(
    table: InputTable, column: str, cells: Sequence[str], scores: np.ndarray, *, is_named: bool, others: Sequence[str]
) -> None:
    """It may still be someone's, who used codes of their own."""
    codes = set(filter(None, cells))
    is_filled = 2 * sum(map(bool, cells)) > len(cells)
    has_codes = is_filled and 1 < len(codes) <= min(_MOST_CODES, len(cells) / 2)
    if is_named or (has_codes and (len(others) < 2 or np.isfinite(scores).any())):
        table.ask(column, tr("Few of its cells, or none, are on the scale. Is it one person's?"))
    else:
        table.pass_over(column, tr("it holds no grades or ratings"))


def _is_off_scale(scores: np.ndarray, graders: Sequence[np.ndarray]) -> bool:
    theirs = np.concatenate(graders)
    theirs = theirs[np.isfinite(theirs)]
    own = scores[np.isfinite(scores)]
    return bool(theirs.size and ((own < theirs.min()) | (own > theirs.max())).mean() > 0.5)


def _follows_the_others(column: str, panel: Mapping[str, np.ndarray], *, are_ratings: bool) -> bool:
    if not 3 <= len(panel) <= _MOST_COMPARED:
        return False
    whole = np.column_stack(list(panel.values()))
    whole = whole[np.isfinite(whole).all(axis=1)][:500].tolist()
    place = list(panel).index(column)
    for fits in [_is_majority] * (len(panel) > 3) + [_is_mean, _is_sum, _is_least, _is_greatest] * are_ratings:
        hits = [sum(fits(row[at], row[:at] + row[at + 1 :]) for row in whole) for at in range(len(panel))]
        if whole and hits.pop(place) == len(whole) and (statistics.mean(hits) / len(whole)) ** len(whole) < _CHANCE:
            return True
    return False


def _is_majority(value: float, others: list[float]) -> bool:
    most, votes = Counter(others).most_common(1)[0]
    return value == most or 2 * votes <= len(others)


def _is_mean(value: float, others: list[float]) -> bool:
    return abs(value - statistics.fmean(others)) <= 0.5


def _is_sum(value: float, others: list[float]) -> bool:
    return value == sum(others)


def _is_least(value: float, others: list[float]) -> bool:
    return value == min(others)


def _is_greatest(value: float, others: list[float]) -> bool:
    return value == max(others)


def _rates_like_the_others(column: str, panel: Mapping[str, np.ndarray]) -> bool:
    """Ratings come in whole or half steps, and graders of the same plots agree in part."""
    own = panel[column][np.isfinite(panel[column])]
    if len(panel) < 2 or (2 * own % 1 != 0).mean() > 0.5:
        return False
    agreements = {name: _agreement(name, panel) for name in {column, *list(panel)[:_MOST_COMPARED]}}
    if (agreement := agreements.pop(column)) is None:
        return True
    usual = statistics.median([each for each in agreements.values() if each is not None] or [0])
    return agreement >= max(0.2, usual / 2)


def _agreement(column: str, panel: Mapping[str, np.ndarray]) -> float | None:
    """The median of its correlations with the others. None where they share too few plots to tell."""
    correlations = []
    for other in [name for name in panel if name != column][:_MOST_COMPARED]:
        pair = np.stack([panel[column], panel[other]])
        pair = pair[:, np.isfinite(pair).all(axis=0)]
        if pair.shape[1] >= _FEWEST_TO_COMPARE:
            correlations.append(float(np.corrcoef(pair)[0, 1]) if np.ptp(pair, axis=1).all() else 0)
    return statistics.median_high(correlations) if correlations else None
