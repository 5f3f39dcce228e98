namespace: frugalmt  # Your Kubeflow profile's namespace.
resources:
  - ../../base
  - rbac.yaml
  - schedule.yaml
configMapGenerator:
  - name: frugalmt
    behavior: merge
    literals:
      - FRUGALMT_PROJECT=s3://frugalmt/project  # The project whose rounds are scheduled.
images:
  - name: frugalmt
    newName: frugalmt  # The CPU image, as in pipelines/cluster.yaml.
    newTag: 0.1.0-cpu
