# Written by `frugalmt export --format dvc`. Edit params.yaml; docs/dvc.md explains both.
stages:
  init:
    cmd: frugalmt init "${project}" --update --params params.yaml ${init} --json >> .init.receipt
    deps:
    - ${init.pool[0]}
    - ${init.mono-target[0]}
    - ${init.dictionary[0]}
    - ${init.dev[0]}
    - ${init.dev[1]}
    - ${init.test[0]}
    - ${init.test[1]}
    outs:
    - .init.receipt:
        persist: true
    params:
    - settings
  snapshot:
    desc: Freeze the settings and data for a pretraining run
    cmd: frugalmt step "${project}" snapshot --run dvc-pretrain --json >> .snapshot.receipt
    deps:
    - .init.receipt
    outs:
    - .snapshot.receipt:
        persist: true
  prepare:
    desc: Gather each language's text, less any dev or test sentence
    cmd: frugalmt step "${project}" prepare --run dvc-pretrain --json >> .prepare.receipt
    deps:
    - .snapshot.receipt
    outs:
    - .prepare.receipt:
        persist: true
  dp-bpe:
    desc: Learn dictionary-preserving subwords, and encode the text
    cmd: frugalmt step "${project}" dp-bpe --run dvc-pretrain --json >> .dp-bpe.receipt
    deps:
    - .prepare.receipt
    outs:
    - .dp-bpe.receipt:
        persist: true
  embed-source:
    desc: Learn token vectors for the source language
    cmd: frugalmt step "${project}" embed-source --run dvc-pretrain --json >> .embed-source.receipt
    deps:
    - .dp-bpe.receipt
    outs:
    - .embed-source.receipt:
        persist: true
  embed-target:
    desc: Learn token vectors for the target language
    cmd: frugalmt step "${project}" embed-target --run dvc-pretrain --json >> .embed-target.receipt
    deps:
    - .dp-bpe.receipt
    outs:
    - .embed-target.receipt:
        persist: true
  map:
    desc: Map both languages' vectors into one space
    cmd: frugalmt step "${project}" map --run dvc-pretrain --json >> .map.receipt
    deps:
    - .embed-source.receipt
    - .embed-target.receipt
    outs:
    - .map.receipt:
        persist: true
  mlm:
    desc: Train a masked language model on both languages
    cmd: frugalmt step "${project}" mlm --run dvc-pretrain --json >> .mlm.receipt
    deps:
    - .map.receipt
    outs:
    - .mlm.receipt:
        persist: true
  unmt:
    desc: Train unsupervised translation by denoising and back-translation
    cmd: frugalmt step "${project}" unmt --run dvc-pretrain --json >> .unmt.receipt
    deps:
    - .mlm.receipt
    outs:
    - .unmt.receipt:
        persist: true
  ingest:
    desc: Import the inbox, then freeze the settings, data and ledger for a round
    cmd: frugalmt step "${project}" ingest --run dvc-round --json >> .ingest.receipt
    deps:
    - .unmt.receipt
    outs:
    - .ingest.receipt:
        persist: true
    always_changed: true
  fine-tune:
    desc: Fine-tune the pretrained model on all translations
    cmd: frugalmt step "${project}" fine-tune --run dvc-round --json >> .fine-tune.receipt
    deps:
    - .ingest.receipt
    outs:
    - .fine-tune.receipt:
        persist: true
  evaluate:
    desc: Score the model on the dev and test sets
    cmd: frugalmt step "${project}" evaluate --run dvc-round --json >> .evaluate.receipt
    deps:
    - .fine-tune.receipt
    outs:
    - .evaluate.receipt:
        persist: true
  promote:
    desc: Promote the model if it beats the current one on dev
    cmd: frugalmt step "${project}" promote --run dvc-round --json >> .promote.receipt
    deps:
    - .evaluate.receipt
    outs:
    - .promote.receipt:
        persist: true
  select:
    desc: Choose the next sentences to translate
    cmd: frugalmt step "${project}" select --run dvc-round --json >> .select.receipt
    deps:
    - .promote.receipt
    outs:
    - .select.receipt:
        persist: true
  export:
    cmd: frugalmt export "${project}" --format ctranslate2 --out model
    deps:
    - .select.receipt
    outs:
    - model
  report:
    cmd: frugalmt report "${project}" --no-simulations --out report.html --metrics metrics.json --curve curve.csv
    deps:
    - .select.receipt
    outs:
    - report.html
    - metrics.json:
        cache: false
    - curve.csv:
        cache: false
metrics:
- metrics.json
plots:
- chrF++ against words paid:
    x: words
    y:
      curve.csv:
      - chrf_to_target
      - chrf_to_source
- BLEU against words paid:
    x: words
    y:
      curve.csv:
      - bleu_to_target
      - bleu_to_source
