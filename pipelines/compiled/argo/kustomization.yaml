# Written by `make generate`. Change pipelines/cluster.yaml or the code, not this file.
resources:
- pretrain.yaml
- round.yaml
- simulate.yaml
- regression.yaml
- nightly.yaml
