"""An audit, told as one outcome for each privacy kind."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from likewise.engine.findings.privacy import wording
from likewise.engine.findings.privacy.auditing import Audit, audit
from likewise.engine.findings.privacy.evidence import examples
from likewise.engine.findings.privacy.judgement import COMMONPLACE_BITS, is_mostly_copied
from likewise.engine.findings.privacy.matches import Matches, joined
from likewise.engine.findings.privacy.spans import BITS_PER_WORD
from likewise.engine.findings.support.excerpts import row_numbers
from likewise.engine.findings.support.outcome import Outcome, clear, raised
from likewise.engine.text.corpus import Corpus
from likewise.schema.findings import Finding, PrivacyKind

IN_STEP_DISTANCE = 0.05
IN_STEP_SHARE = 0.7


def check_privacy(
    reference: Corpus, synthetic: Corpus, holdout: Corpus | None, other_columns: Sequence[Corpus] = ()
) -> list[Outcome]:
    first, *later = map(_outcomes, audit(reference, synthetic, holdout, other_columns))
    outcomes = {outcome.check.kind: outcome for outcome in first}
    for outcome in chain.from_iterable(later):
        named = {row for each in outcomes.values() if each.finding for row in each.finding.rows}
        # A later audit speaks only if most of what it found is news.
        if outcome.finding and 2 * len(named.intersection(outcome.finding.rows)) < len(outcome.finding.rows):
            outcomes[outcome.check.kind] = outcome
    return list(outcomes.values())


def _outcomes(audited: Audit) -> list[Outcome]:
    synthetic = audited.synthetic.side.corpus
    leaks = audited.leaks()
    outcomes = []
    for kind in audited.synthetic.matches:
        rows = row_numbers(synthetic, audited.synthetic.rows(kind))
        share, expected = audited.synthetic.share(kind), audited.natural.share(kind)
        notes = [wording.TAINTED_HOLDOUT] if audited.holdout_is_tainted else []
        if rows and kind not in leaks:
            is_named = _are_named(audited.synthetic.matches[kind], [matches for matches, _ in leaks.values()])
            notes.append(wording.ALREADY_NAMED if is_named else wording.why_no_finding(len(rows), share, expected))
        outcome = clear(kind, share, expected, rows, " ".join(notes) or None)
        if kind in leaks:
            # The check lists every match, and the finding only those beyond what real data shows.
            check = outcome.check.model_copy(update={"status": "raised"})
            outcome = replace(_raise(kind, audited, *leaks[kind]), check=check)
        outcomes.append(outcome)
    return outcomes


def _are_named(matches: Matches, leaks: list[Matches]) -> bool:
    return bool(leaks) and len(matches.without(np.concatenate([leak.texts for leak in leaks]))) == 0


def _raise(kind: PrivacyKind, audited: Audit, matches: Matches, min_bits: float) -> Outcome:
    side, reference = audited.synthetic.side, audited.natural.own.side
    matching = side.rows_holding(matches.texts)
    expected = audited.natural.share(kind, min_bits)
    unit = "turn" if audited.scope == "turns" else "row"
    narrowed = bool((audited.synthetic.matches[kind].bits < min_bits).any())
    sentences = [wording.message(kind, int(matching.sum()), len(side.corpus), expected, unit, narrowed=narrowed)]
    if audited.scope == "other columns":
        sentences.append(wording.ACROSS_COLUMNS)
    if kind == "copied_spans":
        sentences.append(wording.longest_passage(int(matches.bits.max() / BITS_PER_WORD)))
    if in_step := kind != "replayed_identifiers" and _is_in_step(audited):
        sentences.append(wording.IN_STEP)
    finding = Finding(
        kind=kind,
        message=" ".join(sentences),
        share=float(matching.mean()),
        expected_share=expected,
        rows=row_numbers(side.corpus, matching),
        advice=wording.advice(kind, in_step=in_step),
    )
    return raised(finding, examples(kind, matches, side, reference))


def _is_in_step(audited: Audit) -> bool:
    """Whether rows overlap the rows at their own place in the reference, as two answers to one prompt do."""
    synthetic, own = audited.synthetic, audited.natural.own
    matches = joined(synthetic.matches.values()).reaching(COMMONPLACE_BITS)
    # Such answers share passages. Whole rows alone are copies, wherever they stand.
    if len(matches) < 3 or len(synthetic.matches["copied_spans"]) < 2 or is_mostly_copied(synthetic, own):
        return False
    places = synthetic.side.indices[matches.texts] / len(synthetic.side.corpus)
    source_places = own.side.indices[matches.sources] / len(own.side.corpus)
    return bool(np.mean(np.abs(places - source_places) <= IN_STEP_DISTANCE) >= IN_STEP_SHARE)
