"""Using the project's lexicon, which has the native vocabulary, with a base model, which has its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional as F

from frugalmt.backends.huggingface.network import BaseNetwork
from frugalmt.backends.huggingface.serialization import BaseModelBundle
from frugalmt.backends.huggingface.tokenizer import WORD_START
from frugalmt.subwords.token_features import TokenFeatures
from frugalmt.subwords.token_matrix import build_token_matrix, list_sentences
from frugalmt.subwords.vocabulary import Vocabulary
from frugalmt.text.pairs import Pair, Side, get_other_side
from frugalmt.training.code_switching import switch_words
from frugalmt.training.synthetic_data import Lexicon
from frugalmt.training.validation import compute_lexicon_scores


@dataclass(frozen=True)
class LexiconBridge:
    lexicon: Lexicon
    vocabulary: Vocabulary
    token_counts: Mapping[Side, np.ndarray]  # In the monolingual text.

    def sample_translations(self, sentences: Sequence[str], side: Side, rng: np.random.Generator) -> list[str]:
        """Translate `sentences`, which are in the language of `side`."""
        sampler = self.lexicon.samplers[side]
        return self.vocabulary.decode(sampler.sample_translations(self.vocabulary.encode(sentences), rng))

    def switch_pairs(self, pairs: Sequence[Pair], into: Side, seed: int) -> list[Pair]:
        """Return `pairs` with one word of each input replaced by its translation, as a glossary term would be."""
        torch.manual_seed(seed)
        side, table = get_other_side(into), self.lexicon.tables[into]
        device = table.tokens.device
        sources, targets = (
            build_token_matrix(self.vocabulary.encode(pair.get_side(key) for pair in pairs), device)
            for key in (side, into)
        )
        token_counts = torch.from_numpy(self.token_counts[into]).to(device)
        features = TokenFeatures.from_vocabulary(self.vocabulary, device)
        texts = self.vocabulary.decode(list_sentences(switch_words(sources, targets, table, token_counts, features)))
        return [pair._replace(**{side: text}) for pair, text in zip(pairs, texts, strict=True)]

    def compute_chrf(self, dev: Sequence[Pair]) -> dict[Side, float]:
        """Return the chrF++ of sampled translations, by output side."""
        return compute_lexicon_scores(self.lexicon.samplers, self.vocabulary, dev)

    @torch.no_grad()
    def initialize_new_rows(self, bundle: BaseModelBundle, network: BaseNetwork) -> None:
        """Move each new token's embedding towards those of its translations, as in WECHSEL (Minixhofer et al. 2022)."""
        new_sides: list[Side] = bundle.metadata.config["new_sides"]
        new_count = len(network.tables[0].new_rows)
        if len(new_sides) != 1 or not new_count:
            return
        side, tokenizer = new_sides[0], bundle.tokenizer
        native_rows = network.to_rows(tokenizer.encode_pieces(self.vocabulary.tokens, get_other_side(side)))
        new_tokens = [tokenizer.tokens[index] for index in network.row_ids[-new_count:]]
        native_model = self.vocabulary.tokenizer.model
        native_ids = [
            np.array([piece.id for piece in native_model.tokenize(token.replace(WORD_START, " "))])
            for token in new_tokens
        ]
        translations = self.lexicon.tables[side]
        weights = translations.compute_sharpened_probabilities().cpu()
        for table in network.tables:
            rows = table.weight.cpu()
            standard_deviation, mean = torch.std_mean(table.base_rows.cpu(), dim=0)
            native_vectors = _average_rows((rows - mean) / standard_deviation, native_rows)
            translated = F.embedding_bag(
                translations.tokens.cpu(), native_vectors, mode="sum", per_sample_weights=weights
            )
            current = (table.new_rows.cpu() - mean) / standard_deviation
            blended = F.normalize(F.normalize(_average_rows(translated, native_ids)) + F.normalize(current) / 2)
            table.new_rows.copy_(mean + blended * len(mean) ** 0.5 * standard_deviation)


def _average_rows(table: torch.Tensor, bags: Sequence[np.ndarray]) -> torch.Tensor:
    offsets = torch.from_numpy(np.cumsum([0, *map(len, bags[:-1])]))
    return F.embedding_bag(torch.from_numpy(np.concatenate(bags)).long(), table, offsets)
