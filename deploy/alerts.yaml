# Prometheus rules. Several processes report the same backlog and erasures, so those are taken by `max`.
groups:
  - name: callmem
    rules:
      - alert: CallmemDown
        expr: up{job="callmem"} == 0 or absent(up{job="callmem"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A callmem process cannot be scraped, or none is known.

      - alert: CallmemStoreFailing
        expr: count by (namespace, check) (callmem_ready{check=~"store|keys|audit|index|blobs|bus"} == 0)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} processes cannot reach the {{ $labels.check }}. Work waits; their logs say why."

      - alert: CallmemModelNotLoading
        expr: count by (namespace, check) (callmem_ready{check!~"store|keys|audit|index|blobs|bus"} == 0)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} processes have not loaded their {{ $labels.check }}. Their logs say why."

      - alert: CallmemBacklogOld
        expr: max by (namespace, stage) (callmem_backlog_age_seconds) > 1800
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Work on {{ $labels.stage }} has waited {{ $value | humanizeDuration }}. Give its role more replicas."

      - alert: CallmemBacklogStuck
        expr: |
          max by (namespace, stage) (callmem_backlog) > 0
          unless sum by (namespace, stage) (increase(callmem_messages_total[15m])) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "Work waits on {{ $labels.stage }}, and none is being done. Check that its role is running."

      - alert: CallmemDeadLetters
        expr: max by (namespace, stage) (callmem_dead_letters) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} parts failed at {{ $labels.stage }}. Mend the cause, then run `callmem retry --all`."

      - alert: CallmemErasureDeadline
        expr: max by (namespace) (callmem_erasure_deadline_ratio) > 0.5 <= 0.8
        labels: {severity: warning}
        annotations: &erasure
          summary: "An open erasure request has used {{ $value | humanizePercentage }} of its legal deadline."

      - alert: CallmemErasureDeadline
        expr: max by (namespace) (callmem_erasure_deadline_ratio) > 0.8
        labels: {severity: critical}
        annotations: *erasure

      - alert: CallmemErasuresUnwatched
        expr: absent(callmem_erasure_deadline_ratio)
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: No process reports on erasures, so a deadline could pass unseen. Check that the deleter is running.

      - alert: CallmemModelDrifting
        expr: max by (namespace) (callmem_tasks_drifting) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The frontier disagrees with promoted packs on {{ $value }} tasks. Read `callmem models shadow`."

      - alert: CallmemRequestsFailing
        expr: |
          sum by (namespace) (rate(callmem_http_requests_total{status=~"5.."}[5m]))
          / sum by (namespace) (rate(callmem_http_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail on the server's side."
