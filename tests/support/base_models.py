"""Small checkpoints of each base model family, built from the real `transformers` classes.

Each tokenizer is trained on the generated source language only, so the target's script is missing from it.
"""

import io
import json
import random

import sentencepiece
import torch
import transformers
from transformers.tokenization_utils_base import generate_merges
from transformers.utils import sentencepiece_model_pb2_new

from support.language import LANGUAGE, Language

FAMILIES = ("nllb", "m2m100", "t5", "flan", "mt5", "madlad", "marian")
# A second language in Latin letters, which the multilingual families list as German.
RELATED_LANGUAGE = Language("bcdhjqwx", "aeioy")
# With these, one round from the model of `pretrain_nllb` is enough for a promotion.
QUICK_ROUND_SETTINGS = {"fine_tune.max_steps": 80, "fine_tune.learning_rate": 0.01, "decoding.beam": 1}

_WIDTH = 48
_BART_SHAPE = {
    "d_model": _WIDTH,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_attention_heads": 4,
    "decoder_attention_heads": 4,
    "encoder_ffn_dim": 96,
    "decoder_ffn_dim": 96,
    "max_position_embeddings": 256,
    "scale_embedding": True,
    "init_std": 0.1,
}
_T5_SHAPE = {"d_model": _WIDTH, "d_kv": 12, "d_ff": 96, "num_layers": 1, "num_heads": 4, "decoder_start_token_id": 0}


def generate_pairs(count, seed=7):
    """Return pairs of the source language and `RELATED_LANGUAGE`."""
    rng = random.Random(seed)
    sentences = [LANGUAGE.generate_sentence(rng) for _ in range(count)]
    return [(sentence, RELATED_LANGUAGE.translate(sentence)) for sentence in sentences]


def save_base_model(family, directory):
    """Save a model with random weights and its tokenizer, and return both."""
    directory.mkdir(exist_ok=True)
    torch.manual_seed(0)
    sources, targets = zip(*generate_pairs(300), strict=True)
    tokenizer, config = _BUILDERS[family](family, sources, targets, directory)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config)
    if family in ("flan", "mt5", "madlad"):
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight))
    model.save_pretrained(directory)
    tokenizer.save_pretrained(directory)
    (directory / "README.md").write_text("---\nlicense: cc-by-nc-4.0\n---\n")
    return model, tokenizer


def pretrain_nllb(directory, step_count=250):
    """Save an NLLB model that translates between the source language and `RELATED_LANGUAGE`, as German."""
    model, tokenizer = save_base_model("nllb", directory)
    optimizer, codes = torch.optim.AdamW(model.parameters(), 1e-2), ["eng_Latn", "deu_Latn"]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, total_steps=step_count)
    for step in range(step_count):
        order = 1 if step % 2 else -1
        sources, targets = list(zip(*generate_pairs(32, step), strict=True))[::order]
        tokenizer.src_lang, tokenizer.tgt_lang = codes[::order]
        batch = tokenizer(list(sources), text_target=list(targets), padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
        model(**batch).loss.backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    model.save_pretrained(directory)


def _train_sentencepiece(sentences, model_type, path=None, **options):
    """Return the pieces with their scores, and the normalizer's character map."""
    output = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*sentences, "translate English to German: 0123456789"]),
        model_writer=output,
        model_type=model_type,
        vocab_size=500,
        hard_vocab_limit=False,
        character_coverage=1,
        minloglevel=2,
        **options,
    )
    if path:
        path.write_bytes(output.getvalue())
    proto = sentencepiece_model_pb2_new.ModelProto.FromString(output.getvalue())
    return [(piece.piece, piece.score) for piece in proto.pieces], proto.normalizer_spec.precompiled_charsmap


def _write_vocabulary(path, tokens):
    path.write_text(json.dumps({token: index for index, token in enumerate(dict.fromkeys(tokens))}))
    return str(path)


def _build_nllb(family, sources, targets, directory):
    pieces, character_map = _train_sentencepiece(sources + targets, "bpe")
    ids = {token: index for index, token in enumerate(["<s>", "<pad>", "</s>", "<unk>", *dict(pieces[3:])])}
    merges = generate_merges({token: ids[token] for token, _ in pieces[3:]}, dict(pieces[3:]))
    codes = ["deu_Latn", "eng_Latn", "srp_Cyrl", "swh_Latn", "tel_Telu"]
    tokenizer = transformers.NllbTokenizer(
        ids, merges, _spm_precompiled_charsmap=character_map, extra_special_tokens=codes
    )
    return tokenizer, _build_m2m_config(len(tokenizer) + 2)


def _build_m2m100(family, sources, targets, directory):
    path = directory / "sentencepiece.bpe.model"
    pieces, _ = _train_sentencepiece(sources + targets, "bpe", path)
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *sorted(dict(pieces))]
    tokenizer = transformers.M2M100Tokenizer(_write_vocabulary(directory / "vocab.json", tokens), str(path))
    return tokenizer, _build_m2m_config(max(tokenizer.lang_token_to_id.values()) + 9)


def _build_m2m_config(vocabulary_size):
    return transformers.M2M100Config(vocab_size=vocabulary_size, dropout=0.0, attention_dropout=0.0, **_BART_SHAPE)


def _build_marian(family, sources, targets, directory):
    paths = [directory / "source.spm", directory / "target.spm"]
    pieces = [
        _train_sentencepiece(texts, "unigram", path)[0] for texts, path in zip((sources, targets), paths, strict=True)
    ]
    tokens = ["</s>", "<unk>", *sorted(dict(pieces[0][3:] + pieces[1][3:])), "<pad>"]
    vocabulary = _write_vocabulary(directory / "vocab.json", tokens)
    tokenizer = transformers.MarianTokenizer(*map(str, paths), vocabulary, source_lang="en", target_lang="de")
    pad_id = len(tokens) - 1
    token_ids = {"pad_token_id": pad_id, "decoder_start_token_id": pad_id, "eos_token_id": 0, "forced_eos_token_id": 0}
    config = transformers.MarianConfig(vocab_size=len(tokens), activation_function="swish", **token_ids, **_BART_SHAPE)
    return tokenizer, config


def _build_t5(family, sources, targets, directory):
    if family == "madlad":
        # As in MADLAD, id 0 is the unknown token and id 2 is the end token.
        options = {"unk_id": 0, "bos_id": 1, "eos_id": 2, "user_defined_symbols": ["<2de>", "<2en>", "<2te>"]}
        tokenizer_options = {"pad_token": "<s>", "extra_ids": 0}
        token_ids = {"pad_token_id": 1, "eos_token_id": 2}
    else:
        options, tokenizer_options, token_ids = (
            {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1},
            {"extra_ids": 4},
            {},
        )
    # Frequent words are whole tokens, as in a real vocabulary.
    words = " ".join(sources + targets).replace(".", "").split()
    options["user_defined_symbols"] = [
        *options.get("user_defined_symbols", ()),
        *sorted({f"▁{word}" for word in words}),
    ]
    pieces, character_map = _train_sentencepiece(sources + targets, "unigram", **options)
    tokenizer = transformers.T5Tokenizer(pieces, _spm_precompiled_charsmap=character_map, **tokenizer_options)
    shape = _T5_SHAPE | token_ids | {"vocab_size": len(tokenizer) + 4}
    if family != "t5":
        shape |= {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
    return tokenizer, (transformers.MT5Config if family == "mt5" else transformers.T5Config)(**shape)


_BUILDERS = {"nllb": _build_nllb, "m2m100": _build_m2m100, "marian": _build_marian} | dict.fromkeys(
    ("t5", "flan", "mt5", "madlad"), _build_t5
)
