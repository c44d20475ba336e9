"""What a column's texts answer: the same row's earlier columns, and in a chat the turn before."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats, Integers
from likewise.engine.findings.support.templates import Template, own_texts
from likewise.engine.scoring.sample import Embed, Sample
from likewise.engine.text.corpus import Corpus
from likewise.readers.dataset import Dataset
from likewise.readers.inputs import Part
from likewise.schema.progress import OnProgress, ignore_progress

# Each answer is ranked among this many.
RIVALS = 500
ROWS_PER_BATCH = 5_000
# Centring leaves nothing of a text that every row shares. Below this, a vector's length or a gap in cosine is rounding.
ROUNDING = 1e-4


def remembering(embed: Embed, samples: Mapping[Part, Sequence[Sample]]) -> Embed:
    """Embeds no text twice. The samples and the privacy audit have most turns and cells already."""
    known = {
        part: {text: vector for each in side for text, vector in zip(each.texts, each.embeddings, strict=True)}
        for part, side in samples.items()
    }

    def recall(part: Part, texts: Sequence[str], on_progress: OnProgress) -> Floats:
        vectors = known.setdefault(part, {})
        if new := [text for text in dict.fromkeys(texts) if text not in vectors]:
            vectors.update(zip(new, embed(part, new, on_progress), strict=True))
        return np.array([vectors[text] for text in texts])

    return recall


class Exchange(NamedTuple):
    position: int
    """In the answer's corpus."""
    prompt: tuple[str, ...]
    """A text for each earlier column, empty or not, and then the turn before."""
    answer: str


@dataclass(frozen=True)
class Prompts:
    earlier: Sequence[Mapping[Part, Corpus]]
    """The columns before the one that is checked."""
    embed: Embed
    template: Template = frozenset()
    splits_chats: bool = True
    """False when only one role's turns were read, since they do not answer each other."""

    def turns(self, dataset: Dataset, index: int) -> list[str]:
        return dataset.turns(index) if self.splits_chats else [dataset.texts[index]]

    def exchanges(self, part: Part, dataset: Dataset, indices: Integers, turn: int) -> list[Exchange]:
        """Of the rows at `indices`, those that have this turn, counted from 0, and something before it."""
        others = [column[part].dataset for column in self.earlier]
        cells = [dict(zip(other.row_numbers, other.texts, strict=True)) for other in others]
        found = []
        for index in indices.tolist():
            turns = self.turns(dataset, index)
            prompt = (*(column.get(dataset.row_numbers[index], "") for column in cells), *turns[:turn][-1:])
            if turn < len(turns) and any(prompt):
                found.append(Exchange(index, prompt, turns[turn]))
        return found

    def ranks(self, part: Part, exchanges: Sequence[Exchange]) -> Floats:
        """For each prompt, the share of other prompts' answers that are nearer to it than its own is.

        For an answer that belongs elsewhere it is uniform. It is NaN where no other answer and prompt differ.
        """
        answers = self._centred(part, [each.answer for each in exchanges])
        pieces = zip(*(each.prompt for each in exchanges), strict=True)
        prompts = sum((self._centred(part, texts) for texts in pieces), np.zeros_like(answers))
        prompt_codes = np.unique([hash(each.prompt) for each in exchanges], return_inverse=True)[1]
        ranks = []
        for start in range(0, len(exchanges), ROWS_PER_BATCH):
            batch = slice(start, start + ROWS_PER_BATCH)
            leads = prompts[batch] @ answers[:RIVALS].T - (prompts[batch] * answers[batch]).sum(axis=1, keepdims=True)
            is_rival = (abs(leads) > ROUNDING) & (prompt_codes[batch, None] != prompt_codes[:RIVALS])
            with np.errstate(invalid="ignore"):
                ranks.append((is_rival & (leads > 0)).sum(axis=1) / is_rival.sum(axis=1))
        return np.concatenate(ranks)

    def _centred(self, part: Part, texts: Sequence[str]) -> Floats:
        """Unit vectors from the mean, so that what all the texts share counts for nothing. An empty text is 0."""
        filled = [place for place, text in enumerate(texts) if text]
        if not filled:
            return np.zeros((len(texts), 1), np.float32)
        vectors = self.embed(part, own_texts([texts[place] for place in filled], self.template), ignore_progress)
        vectors = vectors - vectors.mean(axis=0)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        centred = np.zeros((len(texts), vectors.shape[1]), np.float32)
        centred[filled] = vectors / np.where(lengths > ROUNDING, lengths, np.inf)
        return centred
