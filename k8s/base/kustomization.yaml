resources:
  - service-account.yaml
  - pushgateway.yaml
generatorOptions:
  # Pipelines refer to these by name, from outside kustomize.
  disableNameSuffixHash: true
configMapGenerator:
  - name: frugalmt
    literals:
      - FRUGALMT_PUSHGATEWAY=frugalmt-pushgateway:9091
      - FRUGALMT_PROJECT=s3://frugalmt/project
  - name: frugalmt-alerts
    files:
      - alerts.yml
  - name: frugalmt-dashboard
    files:
      - dashboard.json
    options:
      labels:
        grafana_dashboard: "1"
