# For `promtool test rules`. The topology `ill` must raise each alert, and `well` none.
rule_files: [../../deploy/prometheus/alerts.yml]
tests:
  - interval: 30s
    input_series:
      - {series: 'up{job="millrace",instance="well:1"}', values: 1x30}
      - {series: 'up{job="millrace",instance="ill:1"}', values: 0x30}
      - {series: 'millrace_broker_connected{topology="well",component="in"}', values: 1x30}
      - {series: 'millrace_broker_connected{topology="ill",component="in"}', values: 0x30}
      - {series: 'millrace_messages_pending{topology="well",component="in"}', values: 9x30}
      - {series: 'millrace_messages_accepted_total{topology="well",component="in"}', values: 0+5x30}
      - {series: 'millrace_messages_dead_lettered_total{topology="well",component="in"}', values: 3x30}
      - {series: 'millrace_messages_pending{topology="ill",component="in"}', values: 9x30}
      - {series: 'millrace_messages_accepted_total{topology="ill",component="in"}', values: 5x30}
      - {series: 'millrace_messages_dead_lettered_total{topology="ill",component="in"}', values: 0 1x29}
      - {series: 'millrace_tuples_timed_out_total{topology="well",component="b"}', values: 4x30}
      - {series: 'millrace_tuples_timed_out_total{topology="ill",component="b"}', values: 0+1x30}
      - {series: 'millrace_capacity_ratio{topology="well",component="b"}', values: 0.5x30}
      - {series: 'millrace_capacity_ratio{topology="ill",component="b"}', values: 0.97x30}
      - {series: 'millrace_worker_restarts_total{topology="well",worker="0"}', values: 0 1x29}
      - {series: 'millrace_worker_restarts_total{topology="ill",worker="0"}', values: 0+1x30}
    promql_expr_test:
      - expr: count by (alertname, topology, instance) (count_over_time(ALERTS{alertstate="firing"}[15m]))
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="MillraceUnreachable",instance="ill:1"}', value: 1}
          - {labels: '{alertname="MillraceBrokerDisconnected",topology="ill"}', value: 1}
          - {labels: '{alertname="MillraceStalled",topology="ill"}', value: 1}
          - {labels: '{alertname="MillraceDeadLetters",topology="ill"}', value: 1}
          - {labels: '{alertname="MillraceTimeouts",topology="ill"}', value: 1}
          - {labels: '{alertname="MillraceBoltSaturated",topology="ill"}', value: 1}
          - {labels: '{alertname="MillraceWorkerRestarting",topology="ill"}', value: 1}
    alert_rule_test:
      - alertname: MillraceTimeouts
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, topology: ill, component: b}
            exp_annotations: {summary: "ill: tuples time out in b"}
