# Example rules. Every replica reports the same figures, so each rule takes their maximum.
groups:
  - name: pausepoint
    rules:
      - alert: PausepointDown
        expr: absent(up{job="pausepoint"} == 1)
        for: 1m
        labels: { severity: page }
        annotations:
          summary: No replica answers. Agents cannot go on, and Pausepoint cannot send its own alerts.

      - alert: PauseOverdue
        expr: max by (project, agent) (pausepoint_pauses_overdue) > 0
        labels: { severity: page }
        annotations:
          summary: "{{ $value }} runs of {{ $labels.agent }} have not stopped within their budget."

      - alert: StopInDoubt
        expr: max by (project, agent) (pausepoint_runs_in_doubt) > 0
        labels: { severity: page }
        annotations:
          summary: "{{ $value }} held runs of {{ $labels.agent }} are in doubt: one of their writes may still land, or has landed since they stopped."

      - alert: WriteLeaked
        expr: max by (project, agent) (pausepoint_recent_leaks) > 0
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.agent }} wrote to another system after it had stopped."

      - alert: ResumeFailed
        expr: max by (project, agent) (pausepoint_recent_failed_resumes) > 0
        labels: { severity: page }
        annotations:
          summary: "A run of {{ $labels.agent }} did not resume."

      - alert: RunsBlocked
        expr: max by (project, agent) (pausepoint_runs{status="blocked"}) > 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $value }} runs of {{ $labels.agent }} wait for a person."

      - alert: RepeatsWaiting
        expr: max by (project) (pausepoint_attached_repeats_waiting) > 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $value }} requests of attached agents wait for a person to settle an unknown effect."

      - alert: PausesNearBudget
        expr: max by (project, agent) (pausepoint_recent_pause_p95_seconds / pausepoint_budget_seconds) > 0.8
        labels: { severity: ticket }
        annotations:
          summary: "Pauses of {{ $labels.agent }} use over 80% of their budget."

      - alert: PauseNotTrusted
        expr: max by (project, agent) (pausepoint_trust{verdict="broken"}) == 1
        labels: { severity: ticket }
        annotations:
          summary: "A drill or a resume of {{ $labels.agent }} has failed. Its trust page says what is left to do."

      - alert: NoWorkers
        expr: max by (project) (pausepoint_workers) == 0 and sum by (project) (pausepoint_runs{status="queued"}) > 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: Runs are queued, and no worker is connected.

      - alert: AlertsNotDelivered
        expr: max by (project) (pausepoint_alert_deliveries_failing) > 0 or max by (project) (pausepoint_alert_destinations_failing) > 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: A destination is not taking Pausepoint's alerts.

      - alert: PausepointDiskLow
        expr: min(pausepoint_disk_free_bytes) < 512 * 1024 * 1024
        labels: { severity: page }
        annotations:
          summary: The embedded database's disk is nearly full. When it is, agents wait and Pause may be refused.
