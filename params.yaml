# What `dvc repro` runs. docs/dvc.md explains it. After adding or removing a file here, run `make generate`.
project: project
init:
  source: en
  target: kn
  pool: [data/pool.en]
  mono-target: [data/mono.kn]
  dictionary: [data/dictionary.tsv]
  dev: [data/dev.en, data/dev.kn]
  test: [data/test.en, data/test.kn]
settings:
  preset: cpu
  recipe: frugal
