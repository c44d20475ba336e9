"""Answers that do not belong to their prompts, in several columns or in a chat."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from likewise.arrays import Floats, Mask
from likewise.engine.findings.sides import MIN_COMPARED_ROWS, Comparison, Rows
from likewise.engine.findings.support.excerpts import excerpt_of, row_numbers
from likewise.engine.findings.support.exchanges import Exchange, Prompts
from likewise.engine.findings.support.outcome import Outcome, clear, not_run, raised
from likewise.engine.findings.support.significance import is_mean_higher
from likewise.readers.cells import TURN_BREAK
from likewise.readers.inputs import Part
from likewise.schema.findings import Example, Finding
from likewise.schema.wording import percent

# Prompts may have to be embedded for this check alone. The rest of the sample is read only once these show a fault.
FIRST_ROWS = 500
MAX_TURNS = 8

# The thresholds here were set on the corpora of `benchmarks/findings.py`.
# A row's misfit rises from 0 to 1 between these ranks. Within the first, similar prompts share their answers.
FITS, DOES_NOT_FIT = 0.1, 0.5
CHANCE_MISFIT = 1 - (FITS + DOES_NOT_FIT) / 2
# Real answers must have less than this share of chance's misfit, or they say too little about their prompts.
MAX_REAL_MISFIT = 0.6
MIN_SHARE = 0.04
MOSTLY_MISMATCHED = 0.6
CUTOFFS = np.linspace(FITS, DOES_NOT_FIT, 5)


@dataclass(frozen=True)
class Ranked:
    exchanges: list[Exchange]
    ranks: Floats

    @cached_property
    def misfits(self) -> Floats:
        return np.interp(self.ranks, (FITS, DOES_NOT_FIT), (0, 1))


@dataclass(frozen=True)
class Turn:
    number: int
    ours: Ranked
    real: Ranked

    @property
    def is_judged(self) -> bool:
        is_enough = min(len(self.ours.ranks), len(self.real.ranks)) >= MIN_COMPARED_ROWS
        return is_enough and float(self.real.misfits.mean()) < MAX_REAL_MISFIT * CHANCE_MISFIT

    @property
    def mismatched_share(self) -> float:
        """How far the misfit has come from real rows' towards chance's."""
        real = self.real.misfits.mean()
        return float(np.clip((self.ours.misfits.mean() - real) / (CHANCE_MISFIT - real), 0, 1))

    def is_faulty(self, tries: int) -> bool:
        return self.mismatched_share >= MIN_SHARE and is_mean_higher(self.ours.misfits, self.real.misfits, tries=tries)

    def suspects(self) -> tuple[Mask, Mask]:
        """Of each side, at the cutoff that lists the most mismatched rows less good ones."""
        listed, natural = ((side.ranks > CUTOFFS[:, None]) for side in (self.ours, self.real))
        good = (1 - self.mismatched_share) * natural.mean(axis=1)
        best = (listed.mean(axis=1) - 2 * good).argmax()
        return listed[best], natural[best]


def check_mismatched_pairs(comparison: Comparison) -> Outcome | None:
    prompts, synthetic = comparison.prompts, comparison.synthetic
    if prompts is None:
        return None
    dataset = synthetic.corpus.dataset
    longest = max(map(len, dataset.turn_lengths.values()), default=1) if prompts.splits_chats else 1
    numbers = range(0 if prompts.earlier else 1, min(longest, MAX_TURNS))
    if not numbers:
        return None
    sides: dict[Part, Rows] = {"synthetic": synthetic, "reference": comparison.reference}
    turns = [Turn(n, *(_rank(prompts, *side, n, FIRST_ROWS) for side in sides.items())) for n in numbers]
    if not (turns := [turn for turn in turns if turn.is_judged]):
        return not_run(
            "mismatched_pairs",
            f"It needs {MIN_COMPARED_ROWS} prompts and answers a side, and real answers that resemble their prompts.",
        )
    faulty = [
        Turn(turn.number, _rank(prompts, "synthetic", synthetic, turn.number), turn.real)
        for turn in turns
        if turn.is_faulty(len(turns))
    ]
    if not faulty:
        return clear("mismatched_pairs", *_shares(turns))
    return _raise(synthetic, faulty, is_chat=longest > 1)


def _rank(prompts: Prompts, part: Part, side: Rows, turn: int, limit: int | None = None) -> Ranked:
    indices = side.sample.indices[side.kept[side.sample.indices]][:limit]
    exchanges = prompts.exchanges(part, side.corpus.dataset, indices, turn)
    if len(exchanges) < MIN_COMPARED_ROWS:
        return Ranked([], np.empty(0))
    ranks = prompts.ranks(part, exchanges)
    is_ranked = ~np.isnan(ranks)
    return Ranked(list(compress(exchanges, is_ranked)), ranks[is_ranked])


def _shares(turns: Sequence[Turn]) -> tuple[float, float]:
    """Of each side's answers, those that are suspect."""
    ours, real = (float(np.concatenate(side).mean()) for side in zip(*map(Turn.suspects, turns), strict=True))
    return ours, real


def _raise(synthetic: Rows, turns: Sequence[Turn], is_chat: bool) -> Outcome:
    share, expected = _shares(turns)
    estimate = float(np.average([t.mismatched_share for t in turns], weights=[len(t.ours.ranks) for t in turns]))
    ranked = [
        pair for t in turns for pair in compress(zip(t.ours.ranks, t.ours.exchanges, strict=True), t.suspects()[0])
    ]
    suspects = [exchange for _, exchange in sorted(ranked, key=lambda pair: -pair[0])]
    where = f" in turn {' or '.join(str(turn.number + 1) for turn in turns)}" if is_chat else ""
    sampled = "" if len(synthetic.sample) == len(synthetic.corpus) else f" of {len(synthetic.sample):,} sampled rows"
    finding = Finding(
        kind="mismatched_pairs",
        message=f"{percent(share)} of answers{where}{sampled} fit their prompt no better than many other rows' answers "
        f"do, against {percent(expected)} of real answers. It is as if {percent(estimate)} had been shuffled.",
        share=share,
        expected_share=expected,
        severe=estimate > MOSTLY_MISMATCHED,
        rows=row_numbers(synthetic.corpus, np.array([each.position for each in suspects], np.int64)),
        advice="Join replies to prompts by id and not by order, since batches return out of order and failed calls "
        "shift the rest. If the pairs are right, the answers are vague or stray: ask for answers to the point.",
    )
    numbers = synthetic.corpus.dataset.row_numbers
    return raised(finding, (_example(numbers[each.position], each) for each in suspects))


def _example(row: int, exchange: Exchange) -> Example:
    """The end of the prompt, and then the answer, which is marked."""
    prompt = TURN_BREAK.join(filter(None, exchange.prompt)) + TURN_BREAK
    start = len(prompt)
    return Example(synthetic=excerpt_of(row, prompt + exchange.answer, [(start, start + len(exchange.answer))]))
