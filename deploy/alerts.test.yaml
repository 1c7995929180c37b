# promtool test rules deploy/alerts.test.yaml
rule_files: [alerts.yaml]

tests:
  - name: a busy and healthy cluster raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="callmem"}', values: 1x60}
      - {series: 'callmem_ready{check="store"}', values: 1x20 0 1x38}
      - {series: 'callmem_ready{check="speech"}', values: 0x5 1x54}
      - {series: 'callmem_backlog{stage="piece.ready"}', values: 5000x60}
      - {series: 'callmem_backlog{stage="residue.ready"}', values: 0x60}
      - {series: 'callmem_backlog_age_seconds{stage="piece.ready"}', values: 900x60}
      - {series: 'callmem_messages_total{stage="piece.ready"}', values: 0+20x60}
      - {series: 'callmem_dead_letters{stage="piece.ready"}', values: 0x60}
      - {series: callmem_erasure_deadline_ratio, values: 0.1x60}
      - {series: 'callmem_http_requests_total{status="200"}', values: 0+100x60}
      - {series: 'callmem_http_requests_total{status="404"}', values: 0+50x60}
      - {series: 'callmem_http_requests_total{status="503"}', values: 0+1x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: []}

  - name: nothing is scraped
    interval: 1m
    alert_rule_test:
      - alertname: CallmemDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: callmem}
            exp_annotations: {summary: "A callmem process cannot be scraped, or none is known."}
      - alertname: CallmemErasuresUnwatched
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No process reports on erasures, so a deadline could pass unseen. Check that the deleter is running.

  - name: a store is down, and a model is missing
    interval: 1m
    input_series:
      - {series: 'callmem_ready{check="index", instance="a"}', values: 0x20}
      - {series: 'callmem_ready{check="index", instance="b"}', values: 0x20}
      - {series: 'callmem_ready{check="store", instance="a"}', values: 1x20}
      - {series: 'callmem_ready{check="speech", instance="a"}', values: 0x20}
      - {series: 'callmem_ready{check="speech", instance="b"}', values: 0x20}
      - {series: 'callmem_http_requests_total{status="200"}', values: 0+75x20}
      - {series: 'callmem_http_requests_total{status="503"}', values: 0+25x20}
    alert_rule_test:
      - alertname: CallmemStoreFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, check: index}
            exp_annotations: {summary: "2 processes cannot reach the index. Work waits; their logs say why."}
      - alertname: CallmemModelNotLoading
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, check: speech}
            exp_annotations: {summary: "2 processes have not loaded their speech. Their logs say why."}
      - alertname: CallmemRequestsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "25% of requests fail on the server's side."}

  - name: a role that never ran leaves its work waiting
    interval: 1m
    input_series:
      - {series: 'callmem_backlog{stage="memory.changed"}', values: 3x60}
      - {series: 'callmem_backlog_age_seconds{stage="memory.changed"}', values: 0+60x60}
      - {series: 'callmem_messages_total{stage="records.ready"}', values: 0+5x60}
    alert_rule_test:
      - alertname: CallmemBacklogStuck
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, stage: memory.changed}
            exp_annotations: {summary: "Work waits on memory.changed, and none is being done. Check that its role is running."}
      - alertname: CallmemBacklogOld
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning, stage: memory.changed}
            exp_annotations: {summary: Work on memory.changed has waited 45m 0s. Give its role more replicas.}

  - name: dead letters that two processes report count once
    interval: 1m
    input_series:
      - {series: 'callmem_dead_letters{stage="transcript.ready", instance="a"}', values: 3x10}
      - {series: 'callmem_dead_letters{stage="transcript.ready", instance="b"}', values: 3x10}
    alert_rule_test:
      - alertname: CallmemDeadLetters
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, stage: transcript.ready}
            exp_annotations: {summary: "3 parts failed at transcript.ready. Mend the cause, then run `callmem retry --all`."}

  - name: a task drifts, and is rolled back
    interval: 1m
    input_series:
      - {series: callmem_tasks_drifting, values: 0 2x6 0}
    alert_rule_test:
      - alertname: CallmemModelDrifting
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The frontier disagrees with promoted packs on 2 tasks. Read `callmem models shadow`.}
      - {alertname: CallmemModelDrifting, eval_time: 8m, exp_alerts: []}

  - name: an erasure nears its deadline, and passes it
    interval: 1m
    input_series:
      - {series: callmem_erasure_deadline_ratio, values: 0.5 0.6 1.2}
    alert_rule_test:
      - {alertname: CallmemErasureDeadline, eval_time: 0m, exp_alerts: []}
      - alertname: CallmemErasureDeadline
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: An open erasure request has used 60% of its legal deadline.}
      - alertname: CallmemErasureDeadline
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: An open erasure request has used 120% of its legal deadline.}
