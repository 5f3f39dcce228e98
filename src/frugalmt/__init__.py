"""The best machine translation model that a small translation budget can buy.

Each command is a function here. `import` is `import_translations`, and `--set` is `settings`.
"""

__lazy_modules__ = [
    "frugalmt.api.batches",
    "frugalmt.api.check",
    "frugalmt.api.create_project",
    "frugalmt.api.demo",
    "frugalmt.api.evaluate",
    "frugalmt.api.export",
    "frugalmt.api.garbage_collection",
    "frugalmt.api.gate",
    "frugalmt.api.import_translations",
    "frugalmt.api.promote",
    "frugalmt.api.report",
    "frugalmt.api.review",
    "frugalmt.api.select_batch",
    "frugalmt.api.simulate",
    "frugalmt.api.status",
    "frugalmt.api.train",
    "frugalmt.api.translate",
    "frugalmt.api.translate_documents",
    "frugalmt.inference.segment",
    "frugalmt.inference.translator",
    "frugalmt.selection.context",
]

import os

from frugalmt.api.batches import cancel_batch, export_batch, list_batches, reassign_batch
from frugalmt.api.check import check
from frugalmt.api.create_project import add, init
from frugalmt.api.demo import demo
from frugalmt.api.evaluate import evaluate, evaluate_files
from frugalmt.api.export import export
from frugalmt.api.garbage_collection import gc
from frugalmt.api.gate import gate
from frugalmt.api.import_translations import import_translations
from frugalmt.api.promote import promote
from frugalmt.api.report import report
from frugalmt.api.review import review
from frugalmt.api.select_batch import select
from frugalmt.api.simulate import simulate
from frugalmt.api.status import status
from frugalmt.api.train import pretrain, round, step
from frugalmt.api.translate import load_translator, translate, translate_stream
from frugalmt.api.translate_documents import translate_documents
from frugalmt.errors import FrugalError, InputError
from frugalmt.inference.segment import TranslatedSegment
from frugalmt.inference.translator import Translator
from frugalmt.selection.context import SelectionContext

# OpenMP reads this when torch is loaded. Its threads spin by default, so one core that another process uses stalls all.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

__all__ = [
    "FrugalError",
    "InputError",
    "SelectionContext",
    "TranslatedSegment",
    "Translator",
    "add",
    "cancel_batch",
    "check",
    "demo",
    "evaluate",
    "evaluate_files",
    "export",
    "export_batch",
    "gate",
    "gc",
    "import_translations",
    "init",
    "list_batches",
    "load_translator",
    "pretrain",
    "promote",
    "reassign_batch",
    "report",
    "review",
    "round",
    "select",
    "simulate",
    "status",
    "step",
    "translate",
    "translate_documents",
    "translate_stream",
]
