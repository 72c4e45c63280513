# Alert rules for `millrace serve`. Add this file to `rule_files` in prometheus.yml.
# Each server reports the state and the lag of every job in its ledger, so the rules aggregate over `instance`.
groups:
  - name: millrace
    rules:
      - alert: MillraceJobHalted
        expr: max without (instance, state) (millrace_state{state="halted"}) == 1
        labels:
          severity: critical
        annotations:
          summary: "An error has paused the job {{ $labels.job_name }}."
          description: SHOW ROUTINE LOAD and the console show the reason and the statements that resolve it.

      - alert: MillraceJobNotLoading
        expr: max without (instance, state) (millrace_state{state=~"unattended|retrying"}) == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "The job {{ $labels.job_name }} is retrying, or no process runs it."
          description: SHOW ROUTINE LOAD shows the last transient failure, if there is one.

      - alert: MillraceJobBehind
        expr: max without (instance) (millrace_lag_seconds) > 300 unless max without (instance, state) (millrace_state{state="paused"}) == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The oldest unread message of the job {{ $labels.job_name }} is {{ $value | humanizeDuration }} old."
          description: Compare the job's commit latency and throughput with the rate of its source.

      - alert: MillraceRowsRejected
        expr: sum without (instance, outcome) (increase(millrace_rows_total{outcome="rejected"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "The job {{ $labels.job_name }} has rejected rows in the last 15 minutes."
          description: SHOW ROUTINE LOAD ERRORS lists the rows and their reasons.

      - alert: MillraceLedgerUnavailable
        expr: millrace_ledger_silence_seconds > 120 or absent(millrace_ledger_silence_seconds)
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: A server cannot read a ledger, or Prometheus cannot scrape any server.
          description: The other rules cannot fire for the jobs whose state is unknown.
