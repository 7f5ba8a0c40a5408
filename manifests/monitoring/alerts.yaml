# Prometheus rules for a server that sees both regions. docs/runbook.md has a section for each alert.
# Every pod reports the same job and outbox figures from the shared database, hence max and not sum.
groups:
  - name: tilbot
    rules:
      - alert: TilbotNoPods
        expr: absent(tilbot_up)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No tilbot pod is running in any region.

      - alert: TilbotRegionDown
        expr: (absent(tilbot_up{region="gasan"}) or absent(tilbot_up{region="pangyo"})) and on () tilbot_up
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No tilbot pod is running in {{ $labels.region }}.

      - alert: TilbotDatabaseDown
        expr: max by (region) (tilbot_database_up) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No pod in {{ $labels.region }} can reach PostgreSQL.

      - alert: TilbotRedisDown
        expr: max by (region) (tilbot_redis_up) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No pod in {{ $labels.region }} can reach Redis.

      - alert: TilbotCacheSplit
        expr: max(tilbot_cache_split) == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The pods share a database but not a Redis.

      - alert: TilbotNoSocket
        expr: max(tilbot_socket_connected) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No pod has a Socket Mode connection to Slack.

      # A pod that finds strays counts again every 5 minutes, so a dead pod's socket does not fire this.
      - alert: TilbotStraySockets
        expr: max(tilbot_socket_strays) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Slack sends some requests to sockets that no pod holds.

      # Three days outlast a weekend. The range remembers pods that have since been replaced,
      # and the offset spares a new installation.
      - alert: TilbotSlackSilent
        expr: |
          count(tilbot_up offset 3d)
          unless
          time() - max(max_over_time(tilbot_slack_last_request_timestamp_seconds[3d])) < 3 * 86400
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Slack has sent no request for three days.

      - alert: TilbotTokenRefused
        expr: max by (region) (tilbot_slack_token_refused) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Slack refuses the bot token in {{ $labels.region }}.

      - alert: TilbotSlackCallsFailing
        expr: |
          sum by (region) (rate(tilbot_slack_calls_total{outcome!="ok"}[10m]))
          / sum by (region) (rate(tilbot_slack_calls_total[10m])) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Most calls to Slack from {{ $labels.region }} fail.

      - alert: TilbotSlowAcknowledgements
        expr: histogram_quantile(0.99, sum by (region, le) (rate(tilbot_ack_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 1% of requests in {{ $labels.region }} wait more than 1 s; Slack gives up at 3 s.

      - alert: TilbotJobLate
        expr: max(tilbot_job_lateness_seconds) > 300
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A scheduled job is more than five minutes overdue.

      # increase() cannot see a counter's first count, so a series under an hour old counts in full.
      - alert: TilbotRunFailed
        expr: |
          sum by (status) (
            increase(tilbot_runs_total{status=~"failed|missed"}[1h]) > 0
            or (tilbot_runs_total{status=~"failed|missed"} unless tilbot_runs_total offset 1h)
          ) > 0
        labels: { severity: warning }
        annotations:
          summary: A scheduled run ended as {{ $labels.status }} in the last hour.

      # Friday's reminders make a long queue under Slack's rate limits, but one that shrinks.
      - alert: TilbotOutboxGrowing
        expr: |
          max(tilbot_outbox_oldest_seconds) > 900
          and max(tilbot_outbox_waiting) >= max(tilbot_outbox_waiting offset 15m)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Messages have waited over 15 minutes, and the outbox is not shrinking.

      - alert: TilbotOutboxParked
        expr: max(tilbot_outbox_parked) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Slack refused a message for good, and it is parked.
