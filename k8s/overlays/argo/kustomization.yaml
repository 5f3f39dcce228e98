namespace: frugalmt
resources:
  - namespace.yaml
  - ../../base
  - rbac.yaml
  - ../../../pipelines/compiled/argo
configMapGenerator:
  - name: frugalmt
    behavior: merge
    literals:
      - FRUGALMT_PROJECT=s3://frugalmt/project  # The project whose rounds are scheduled.
replacements:
  - source: {kind: ConfigMap, name: frugalmt, fieldPath: data.FRUGALMT_PROJECT}
    targets:
      - select: {kind: CronWorkflow}
        fieldPaths:
          - spec.workflowSpec.arguments.parameters.[name=project].value
