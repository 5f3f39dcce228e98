"""Code-switched sources (Dinu et al. 2019, Bergmanis and Pinnis 2021), which teach copying and inflecting terms."""

import torch
from torch import Tensor

from frugalmt.lexicon.translation_table import TranslationTable
from frugalmt.subwords.token_features import TokenFeatures
from frugalmt.subwords.token_matrix import NO_TOKEN, compact_rows, count_tokens, stack_matrices

_MIN_LINK_COUNT = 0.25  # The expected count, among the target word's translations, of the source word's tokens.
_STEM_RATE = 0.5
_BLOCK_ROWS = 512  # Each source token is compared with every translation of the chosen word.


def switch_words(
    sources: Tensor, targets: Tensor, table: TranslationTable, token_counts: Tensor, features: TokenFeatures
) -> Tensor:
    """Return `sources` with one word of each row replaced by the word of `targets` that it translates, or its stem.

    `table` translates the targets' language, and `token_counts` are of that language. Rare words are preferred,
    as terms and names are rare. A row whose chosen word has no translation in its source is unchanged.
    """
    blocks = zip(sources.split(_BLOCK_ROWS), targets.split(_BLOCK_ROWS), strict=True)
    return stack_matrices([_switch_block(*block, table, token_counts, features) for block in blocks])


def _switch_block(
    sources: Tensor, targets: Tensor, table: TranslationTable, token_counts: Tensor, features: TokenFeatures
) -> Tensor:
    weights = (features.is_alphabetic * (token_counts + 1).rsqrt())[targets] * (targets != NO_TOKEN)
    target_words = features.get_word_indices(targets)
    chosen_words = target_words.gather(1, torch.multinomial(weights + 1e-12, 1))
    words = compact_rows(targets.masked_fill(target_words != chosen_words, NO_TOKEN))
    is_translation = table.tokens[words].flatten(1)[:, None] == sources[..., None]
    link_counts = (is_translation * (table.counts[words] * (words != NO_TOKEN)[..., None]).flatten(1)[:, None]).sum(2)
    source_words = features.get_word_indices(sources)
    word_links = link_counts.new_zeros(len(sources), sources.shape[1] + 1)
    word_links.scatter_add_(1, source_words, link_counts * features.is_alphabetic[sources])
    best_links, replaced_words = word_links.max(dim=1, keepdim=True)
    is_linked = best_links >= _MIN_LINK_COUNT
    terms = torch.where(torch.rand_like(best_links) < _STEM_RATE, _stem_words(words, features), words)
    parts = (
        sources.masked_fill(is_linked & (source_words >= replaced_words), NO_TOKEN),
        terms.masked_fill(~is_linked, NO_TOKEN),
        sources.masked_fill(~is_linked | (source_words <= replaced_words), NO_TOKEN),
    )
    return compact_rows(torch.cat(parts, dim=1))


def _stem_words(words: Tensor, features: TokenFeatures) -> Tensor:
    """Remove each row's last token, or replace its only token by that token's base form."""
    # A row is empty if its sentence has no letters and padding was chosen.
    last_columns = (count_tokens(words)[:, None] - 1).clamp(min=0)
    return words.scatter(1, last_columns, features.base_forms[words[:, :1]].masked_fill(last_columns > 0, NO_TOKEN))
