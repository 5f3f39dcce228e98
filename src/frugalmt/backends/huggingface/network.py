"""A base model as a `TrainableModel`, over only the vocabulary rows that a project uses.

Ids here are indices into those rows. Shapes: b sentences, n target positions, m source positions, d width.
"""

__lazy_modules__ = ["peft"]

import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import peft
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import DynamicCache, EncoderDecoderCache

from frugalmt.backends.huggingface.memory import MemoryPlan
from frugalmt.backends.huggingface.serialization import BaseModelBundle, list_embedding_tables
from frugalmt.backends.huggingface.tokenizer import get_prompts
from frugalmt.hardware import get_compute_dtype, get_device, use_fast_kernels
from frugalmt.subwords.special_tokens import SpecialTokens
from frugalmt.subwords.vocabulary import TokenIds
from frugalmt.text.pairs import SIDES, Side
from frugalmt.training.batch import Batch
from frugalmt.training.loss import compute_summed_cross_entropy
from frugalmt.training.model import LexicalGuidance, LossOptions, ParameterGroups
from frugalmt.training.padding import map_length_groups, pad_sentences

# A batch names its output side by its first decoder input, which is replaced by that direction's prompt.
_DIRECTION_MARKERS: dict[Side, int] = {"source": -1, "target": -2}
_MAX_SOURCE_GROUPS, _MIN_GROUP_TOKENS = 3, 256
_COMPACTION_INTERVAL = 4  # Greedy decoding drops finished rows after this many positions.


class _EmbeddingTable(nn.Module):
    """The base model's rows stay frozen, so that they remain comparable with the rows that training leaves out."""

    def __init__(self, rows: Tensor, base_count: int, scale: float) -> None:
        super().__init__()
        self.base_rows = nn.Buffer(rows[:base_count].clone(), persistent=False)
        self.new_rows = nn.Parameter(rows[base_count:].clone())
        self._scale = scale

    @property
    def weight(self) -> Tensor:
        return torch.cat([self.base_rows, self.new_rows]) if len(self.new_rows) else self.base_rows

    def forward(self, ids: Tensor) -> Tensor:
        rows = F.embedding(ids.clamp(max=len(self.base_rows) - 1), self.base_rows)
        if len(self.new_rows):
            new_ids = ids - len(self.base_rows)
            rows = torch.where(new_ids[..., None] < 0, rows, F.embedding(new_ids.clamp(min=0), self.new_rows))
        return rows * self._scale


class BaseNetwork:
    """It takes over the layers of `bundle.model`, until `write_back` returns them."""

    def __init__(self, bundle: BaseModelBundle, used_ids: Iterable[int]) -> None:
        self._bundle, model, tokenizer = bundle, bundle.model, bundle.tokenizer
        config, prompts = model.config, get_prompts(bundle.metadata)
        source_prefixes = {into: tokenizer.encode_source_prefix(prompt, into) for into, prompt in prompts.items()}
        target_prefixes = {
            into: [
                config.decoder_start_token_id,
                *[tokenizer.token_ids[token] for token in [prompt.target_token] if token],
            ]
            for into, prompt in prompts.items()
        }
        unk_id = tokenizer.token_ids[bundle.metadata.config["unk_token"]]
        prefix_ids = [index for prefix in (*source_prefixes.values(), *target_prefixes.values()) for index in prefix]
        # M2M-100 finds padding by its id, which the first rows keep unchanged.
        self.row_ids = np.unique([*range(4), config.pad_token_id, config.eos_token_id, unk_id, *prefix_ids, *used_ids])
        self._rows = np.full(len(tokenizer.tokens), np.searchsorted(self.row_ids, unk_id), np.int32)
        self._rows[self.row_ids] = np.arange(len(self.row_ids))
        pad, eos, unk = self._rows[[config.pad_token_id, config.eos_token_id, unk_id]].tolist()
        self.special_tokens = SpecialTokens(pad, eos, unk, unk, _DIRECTION_MARKERS)
        self.device, self.max_tokens = get_device(), bundle.metadata.max_tokens
        self.vocabulary_size = len(self.row_ids)
        self._source_prefixes, self._target_prefixes = (
            {into: torch.from_numpy(self._rows[prefix]).long() for into, prefix in prefixes.items()}
            for prefixes in (source_prefixes, target_prefixes)
        )
        self._encoder, self._decoder = model.get_encoder(), model.get_decoder()
        self._full_tables = list_embedding_tables(model)
        self._full_embeddings = self._encoder.embed_tokens, self._decoder.embed_tokens
        self._base_count = int((self.row_ids < bundle.metadata.config["base_vocabulary_size"]).sum())
        scale = getattr(self._encoder.embed_tokens, "embed_scale", 1.0)
        row_ids = torch.from_numpy(self.row_ids)
        self.tables = [_EmbeddingTable(table[row_ids], self._base_count, scale) for table in self._full_tables]
        self._encoder.embed_tokens = self._decoder.embed_tokens = self.tables[0]
        self._output_scale = config.d_model**-0.5 if getattr(config, "scale_decoder_outputs", False) else 1.0
        bias = getattr(model, "final_logits_bias", torch.zeros(1, len(tokenizer.tokens)))
        self._output_bias = bias[0, row_ids].to(self.device)
        is_control = np.isin(self.row_ids, tokenizer.list_suppressed_ids(bundle.metadata.config["eos_token"]))
        self._decoding_bias = self._output_bias.masked_fill(torch.from_numpy(is_control).to(self.device), -torch.inf)
        self._modules = nn.ModuleList([self._encoder, self._decoder, *self.tables])
        has_cache_argument = "cache" in inspect.signature(self._decoder.forward).parameters
        self._cache_argument = "cache" if has_cache_argument else "past_key_values"  # The families differ.
        self._peft_model: Any = None
        self._dropout = 0.0
        self.dropout = 0.0

    def apply_plan(self, plan: MemoryPlan, lora_rank: int) -> None:
        """Prepare for training as `plan` says, and move the layers to the device."""
        if plan.checkpoints_activations:
            self._bundle.model.activation_checkpointing_enable({"use_reentrant": False})
        if plan.method == "lora":
            trainable = [
                parameter for parameter in self.parameters() if parameter.requires_grad and parameter.ndim == 1
            ]
            layers = {name: module for name, module in self._modules.named_modules() if isinstance(module, nn.Linear)}
            torch.manual_seed(0)
            lora_config = peft.LoraConfig(r=lora_rank, lora_alpha=2 * lora_rank, target_modules=list(layers))
            self._peft_model = peft.LoraModel(self._modules, lora_config, "default")
            for parameter in trainable:
                parameter.requires_grad_()
            if self.device.type == "cuda":
                for layer in layers.values():
                    layer.weight.data = layer.weight.data.to(get_compute_dtype(self.device))
        self.move_to_device()

    def move_to_device(self) -> None:
        self._modules.to(self.device)

    def write_back(self) -> None:
        """Return the trained layers and rows to the bundle's model, with any adapters merged."""
        self._modules.to("cpu", torch.float32)
        if self._peft_model:
            self._peft_model.merge_and_unload()
        self._encoder.embed_tokens, self._decoder.embed_tokens = self._full_embeddings
        for full_table, table in zip(self._full_tables, self.tables, strict=True):
            full_table[torch.from_numpy(self.row_ids[self._base_count :])] = table.new_rows.detach()

    def to_rows(self, sentences: Iterable[TokenIds]) -> list[TokenIds]:
        """Convert the tokenizer's ids to this model's. An id that has no row becomes the unknown token."""
        return [self._rows[ids] for ids in sentences]

    def to_token_ids(self, sentences: Iterable[TokenIds]) -> list[TokenIds]:
        return [self.row_ids[rows] for rows in sentences]

    @property
    def dropout(self) -> float:
        return self._dropout

    @dropout.setter
    def dropout(self, rate: float) -> None:
        """Set the dropout of the residual branches, and disable every other kind."""
        self._dropout = rate
        for name, module in self._modules.named_modules():
            is_inner = name.endswith(("Attention", "attn", "DenseReluDense.dropout"))
            if isinstance(module, nn.Dropout):
                module.p = 0.0 if is_inner else rate
            for attribute in ("dropout", "activation_dropout", "layerdrop"):
                if isinstance(getattr(module, attribute, None), int | float):
                    setattr(module, attribute, rate if attribute == "dropout" and not is_inner else 0.0)

    def compute_loss(self, batch: Batch, options: LossOptions) -> Tensor:
        hidden, labels = self._compute_label_states(batch)
        return compute_summed_cross_entropy(hidden, self.tables[-1].weight, self._output_bias, labels, options)

    @torch.no_grad()
    def compute_token_losses(self, batch: Batch) -> Tensor:
        self.train(False)
        hidden, labels = self._compute_label_states(batch)
        table = self.tables[-1].weight
        losses = [
            F.cross_entropy(F.linear(chunk.float(), table, self._output_bias), chunk_labels, reduction="none")
            for chunk, chunk_labels in zip(hidden.split(256), labels.split(256), strict=True)
        ]
        return torch.zeros(batch.labels.shape).masked_scatter(batch.label_mask, torch.cat(losses).cpu())

    @torch.no_grad()
    def find_likely_ids(self, batch: Batch, count: int) -> Tensor:
        """Return the tokenizer's ids that are among the `count` likeliest at any label of `batch`, row or no row."""
        self.train(False)
        hidden, _ = self._compute_label_states(batch)
        chunks = hidden.float().cpu().split(256)
        return torch.cat([(chunk @ self._full_tables[-1].T).topk(count).indices.flatten() for chunk in chunks])

    @torch.no_grad()
    def decode_greedily(
        self,
        source_ids: Sequence[TokenIds],
        into: Side,
        allowed_tokens: Tensor | None = None,
        guidance: LexicalGuidance | None = None,
    ) -> list[TokenIds]:
        """`guidance` is ignored, because the lexicon has another vocabulary."""
        self.train(False)
        rows = torch.arange(self.vocabulary_size) if allowed_tokens is None else allowed_tokens
        rows = torch.cat([rows, torch.tensor([self.special_tokens.eos])]).unique().to(self.device)
        table = self.tables[-1].weight[rows]

        def decode_group(indices: list[int]) -> list[TokenIds]:
            source = pad_sentences([source_ids[index] for index in indices], self.special_tokens)
            with use_fast_kernels(self.device):
                return self._decode_batch(source, into, rows, table)

        outputs: dict[int, TokenIds] = {}
        batch_tokens = 32_768 if self.device.type == "cuda" else 2048
        for indices, results in map_length_groups(decode_group, list(map(len, source_ids)), batch_tokens):
            outputs.update(zip(indices, results, strict=True))
        return [outputs[index] for index in range(len(source_ids))]

    def get_parameter_groups(self) -> ParameterGroups:
        embeddings = [table.new_rows for table in self.tables]
        others = [
            parameter
            for parameter in self.parameters()
            if parameter.requires_grad and all(parameter is not rows for rows in embeddings)
        ]
        return ParameterGroups(
            [rows for rows in embeddings if len(rows)],
            [parameter for parameter in others if parameter.ndim == 2],
            [parameter for parameter in others if parameter.ndim != 2],
        )

    def get_lexical_embeddings(self) -> Tensor:
        return self.tables[0].weight.detach()

    def parameters(self) -> Iterator[nn.Parameter]:
        return self._modules.parameters()

    def state_dict(self) -> dict[str, Any]:
        """Return only what training changes, which keeps a LoRA checkpoint small."""
        return {
            name: parameter.detach()
            for name, parameter in self._modules.named_parameters()
            if parameter.requires_grad or name.endswith("new_rows")
        }

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        for name, tensor in self.state_dict().items():
            tensor.copy_(state_dict[name])

    def train(self, mode: bool = True) -> None:
        self._modules.train(mode)

    def zero_grad(self) -> None:
        self._modules.zero_grad()

    def _encode_source(self, source: Tensor, into: Side) -> tuple[Tensor, Tensor]:
        """Return the encoder's states [b, m, d] and their mask [b, m], with the prompt's prefix."""
        source = torch.cat([self._source_prefixes[into].expand(len(source), -1), source], dim=1).to(self.device)
        mask = source != self.special_tokens.pad
        if self.device.type != "cpu":
            return self._encoder(input_ids=source, attention_mask=mask).last_hidden_state, mask
        # A batch's targets have one length, but its sources do not. On a CPU, padding costs as much as text.
        lengths, order = mask.sum(dim=1).sort(stable=True)
        group_count = max(1, min(_MAX_SOURCE_GROUPS, source.numel() // _MIN_GROUP_TOKENS))
        states = []
        for rows, group_lengths in zip(order.chunk(group_count), lengths.chunk(group_count), strict=True):
            width = int(group_lengths[-1])
            output = self._encoder(input_ids=source[rows, :width], attention_mask=mask[rows, :width])
            states.append(F.pad(output.last_hidden_state, (0, 0, 0, source.shape[1] - width)))
        return torch.cat(states)[order.argsort()], mask

    def _compute_label_states(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the hidden states [labels, d] at the labeled positions of `batch`, and their labels."""
        assert batch.source is not None
        into = next(side for side in SIDES if _DIRECTION_MARKERS[side] == batch.inputs[0, 0])
        prefix = self._target_prefixes[into]
        inputs = torch.cat([prefix.expand(len(batch.inputs), -1), batch.inputs[:, 1:]], dim=1).to(self.device)
        with use_fast_kernels(self.device):
            states, mask = self._encode_source(batch.source, into)
            # Padding follows every label, so the causal mask suffices.
            hidden = self._decoder(
                input_ids=inputs, encoder_hidden_states=states, encoder_attention_mask=mask, use_cache=False
            ).last_hidden_state
        label_mask = batch.label_mask
        hidden = hidden[:, len(prefix) - 1 :][label_mask.to(self.device)]
        return hidden * self._output_scale, batch.labels[label_mask].to(self.device)

    def _decode_batch(self, source: Tensor, into: Side, rows: Tensor, table: Tensor) -> list[TokenIds]:
        eos, bias = self.special_tokens.eos, self._decoding_bias[rows]
        limits = (2 * (source != self.special_tokens.pad).sum(dim=1) + 6).clamp(max=self.max_tokens).to(self.device)
        states, mask = self._encode_source(source, into)
        cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        inputs = self._target_prefixes[into].to(self.device).expand(len(source), -1)
        outputs = torch.full((len(source), int(limits.max()) + 1), eos, device=self.device)
        active = torch.arange(len(source), device=self.device)
        is_finished = torch.zeros_like(active, dtype=torch.bool)
        for position in range(outputs.shape[1] - 1):
            hidden = self._decoder(
                input_ids=inputs,
                encoder_hidden_states=states,
                encoder_attention_mask=mask,
                use_cache=True,
                **{self._cache_argument: cache},
            ).last_hidden_state[:, -1]
            tokens = rows[F.linear(hidden * self._output_scale, table, bias).argmax(dim=1)]
            outputs[active, position] = tokens.masked_fill(is_finished, eos)
            is_finished |= (tokens == eos) | (limits[active] <= position + 1)
            inputs = tokens[:, None]
            if position % _COMPACTION_INTERVAL == _COMPACTION_INTERVAL - 1 and is_finished.any():
                kept = (~is_finished).nonzero()[:, 0]
                if not len(kept):
                    break
                cache.batch_select_indices(kept)
                active, is_finished, inputs, states, mask = (
                    tensor[kept] for tensor in (active, is_finished, inputs, states, mask)
                )
        return [row[: (row == eos).argmax()].astype(np.int32) for row in outputs.cpu().numpy()]
