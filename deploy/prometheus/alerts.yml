groups:
  - name: millrace
    rules:
      - alert: MillraceUnreachable
        expr: up{job="millrace"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Millrace at {{ $labels.instance }} does not answer"

      - alert: MillraceBrokerDisconnected
        expr: min by (topology, component) (millrace_broker_connected) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.topology }}: {{ $labels.component }} has no connection to its broker"

      - alert: MillraceStalled
        expr: >
          sum by (topology) (millrace_messages_pending) > 0
          and sum by (topology) (
            rate(millrace_messages_accepted_total[2m]) + rate(millrace_messages_dead_lettered_total[2m])
          ) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.topology }} has messages pending and finishes none"

      - alert: MillraceDeadLetters
        expr: sum by (topology, component) (increase(millrace_messages_dead_lettered_total[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.topology }}: {{ $labels.component }} has dead-lettered messages"

      - alert: MillraceTimeouts
        expr: sum by (topology, component) (increase(millrace_tuples_timed_out_total[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.topology }}: tuples time out in {{ $labels.component }}"

      - alert: MillraceBoltSaturated
        expr: max by (topology, component) (avg_over_time(millrace_capacity_ratio[2m])) > 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.topology }}: {{ $labels.component }} limits the flow"

      - alert: MillraceWorkerRestarting
        expr: sum by (topology, worker) (increase(millrace_worker_restarts_total[15m])) > 2
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.topology }}: worker {{ $labels.worker }} keeps dying"
