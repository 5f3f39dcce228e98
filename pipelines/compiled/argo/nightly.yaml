# Written by `make generate`. Change pipelines/cluster.yaml or the code, not this file.
apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:
  name: frugalmt-round
spec:
  schedules:
  - 0 2 * * *
  timezone: Etc/UTC
  concurrencyPolicy: Forbid
  workflowSpec:
    workflowTemplateRef:
      name: frugalmt-round
    arguments:
      parameters:
      - name: project
        value: s3://frugalmt/project
