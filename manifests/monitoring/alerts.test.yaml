rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: one region going is a warning, and both going is critical
    interval: 1m
    input_series:
      - series: tilbot_up{region="gasan"}
        values: 1x10 stale
      - series: tilbot_up{region="pangyo"}
        values: 1x30 stale
    alert_rule_test:
      - { alertname: TilbotRegionDown, eval_time: 15m, exp_alerts: [] }
      - alertname: TilbotRegionDown
        eval_time: 17m
        exp_alerts:
          - exp_labels: { severity: warning, region: gasan }
            exp_annotations:
              summary: No tilbot pod is running in gasan.
      - { alertname: TilbotNoPods, eval_time: 32m, exp_alerts: [] }
      - alertname: TilbotNoPods
        eval_time: 34m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No tilbot pod is running in any region.
      - { alertname: TilbotRegionDown, eval_time: 40m, exp_alerts: [] }

  - name: a region that loses the database is named, and a short break is not
    interval: 1m
    input_series:
      - series: tilbot_database_up{region="gasan"}
        values: 1 0 1x20
      - series: tilbot_database_up{region="pangyo"}
        values: 1x9 0x10
    alert_rule_test:
      - { alertname: TilbotDatabaseDown, eval_time: 1m, exp_alerts: [] }
      - alertname: TilbotDatabaseDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: { severity: critical, region: pangyo }
            exp_annotations:
              summary: No pod in pangyo can reach PostgreSQL.

  - name: a region that loses Redis is named
    interval: 1m
    input_series:
      - series: tilbot_redis_up{region="gasan"}
        values: 1x9 0x10
      - series: tilbot_redis_up{region="pangyo"}
        values: 1x20
    alert_rule_test:
      - { alertname: TilbotRedisDown, eval_time: 12m, exp_alerts: [] }
      - alertname: TilbotRedisDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, region: gasan }
            exp_annotations:
              summary: No pod in gasan can reach Redis.

  - name: a split cache is reported once it outlasts a rollout
    interval: 1m
    input_series:
      - series: tilbot_cache_split{region="gasan"}
        values: 0x4 1x20
      - series: tilbot_cache_split{region="pangyo"}
        values: 0x4 1x20
    alert_rule_test:
      - { alertname: TilbotCacheSplit, eval_time: 10m, exp_alerts: [] }
      - alertname: TilbotCacheSplit
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The pods share a database but not a Redis.

  - name: one socket is enough, and none is not
    interval: 1m
    input_series:
      - series: tilbot_socket_connected{region="gasan"}
        values: 0x20
      - series: tilbot_socket_connected{region="pangyo"}
        values: 1x9 0x10
    alert_rule_test:
      - { alertname: TilbotNoSocket, eval_time: 9m, exp_alerts: [] }
      - alertname: TilbotNoSocket
        eval_time: 13m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No pod has a Socket Mode connection to Slack.

  - name: a stray socket that is gone at the next count is no alert, and one that stays is
    interval: 1m
    input_series:
      - series: tilbot_socket_strays{region="gasan"}
        values: 1x5 0x40
      - series: tilbot_socket_strays{region="pangyo"}
        values: 0x19 1x25
    alert_rule_test:
      - { alertname: TilbotStraySockets, eval_time: 16m, exp_alerts: [] }
      - { alertname: TilbotStraySockets, eval_time: 34m, exp_alerts: [] }
      - alertname: TilbotStraySockets
        eval_time: 36m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Slack sends some requests to sockets that no pod holds.

  - name: pods that take requests over HTTP need no socket
    interval: 1m
    input_series:
      - series: tilbot_up{region="gasan"}
        values: 1x20
    alert_rule_test:
      - { alertname: TilbotNoSocket, eval_time: 20m, exp_alerts: [] }

  - name: silence counts from the last request to any pod, even one that is gone
    interval: 5m
    input_series:
      - series: tilbot_up{region="gasan"}
        values: 1x1200
      - series: tilbot_slack_last_request_timestamp_seconds{region="gasan"}
        values: 0x1200
      - series: tilbot_slack_last_request_timestamp_seconds{region="pangyo"}
        values: 0x11 3600x12 stale
    alert_rule_test:
      - { alertname: TilbotSlackSilent, eval_time: 72h30m, exp_alerts: [] }
      - alertname: TilbotSlackSilent
        eval_time: 73h30m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Slack has sent no request for three days.

  - name: an installation that never hears from Slack is reported after three days
    interval: 5m
    input_series:
      - series: tilbot_up{region="gasan"}
        values: 1x900
    alert_rule_test:
      - { alertname: TilbotSlackSilent, eval_time: 71h, exp_alerts: [] }
      - alertname: TilbotSlackSilent
        eval_time: 73h
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Slack has sent no request for three days.

  - name: a refused token names the region whose Secret is wrong
    interval: 1m
    input_series:
      - series: tilbot_slack_token_refused{region="gasan"}
        values: 0x10
      - series: tilbot_slack_token_refused{region="pangyo"}
        values: 0x4 1x5
    alert_rule_test:
      - { alertname: TilbotTokenRefused, eval_time: 4m, exp_alerts: [] }
      - alertname: TilbotTokenRefused
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, region: pangyo }
            exp_annotations:
              summary: Slack refuses the bot token in pangyo.

  - name: a few failed calls are normal, and a majority is not
    interval: 1m
    input_series:
      - series: tilbot_slack_calls_total{region="gasan", method="views.publish", outcome="ok"}
        values: 0+9x30
      - series: tilbot_slack_calls_total{region="gasan", method="views.publish", outcome="unknown"}
        values: 0+1x30
      - series: tilbot_slack_calls_total{region="pangyo", method="views.publish", outcome="ok"}
        values: 0+1x30
      - series: tilbot_slack_calls_total{region="pangyo", method="views.publish", outcome="unknown"}
        values: 0+9x30
    alert_rule_test:
      - { alertname: TilbotSlackCallsFailing, eval_time: 10m, exp_alerts: [] }
      - alertname: TilbotSlackCallsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, region: pangyo }
            exp_annotations:
              summary: Most calls to Slack from pangyo fail.

  - name: one slow acknowledgement in 200 passes, and one in 10 does not
    interval: 1m
    input_series:
      - series: tilbot_ack_seconds_bucket{region="gasan", kind="event", le="1"}
        values: 0+199x20
      - series: tilbot_ack_seconds_bucket{region="gasan", kind="event", le="2"}
        values: 0+200x20
      - series: tilbot_ack_seconds_bucket{region="gasan", kind="event", le="+Inf"}
        values: 0+200x20
      - series: tilbot_ack_seconds_bucket{region="pangyo", kind="event", le="1"}
        values: 0+180x20
      - series: tilbot_ack_seconds_bucket{region="pangyo", kind="event", le="2"}
        values: 0+200x20
      - series: tilbot_ack_seconds_bucket{region="pangyo", kind="event", le="+Inf"}
        values: 0+200x20
    alert_rule_test:
      - { alertname: TilbotSlowAcknowledgements, eval_time: 5m, exp_alerts: [] }
      - alertname: TilbotSlowAcknowledgements
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, region: pangyo }
            exp_annotations:
              summary: Over 1% of requests in pangyo wait more than 1 s; Slack gives up at 3 s.

  - name: a late job is one alert, however many pods see it
    interval: 1m
    input_series:
      - series: tilbot_job_lateness_seconds{region="gasan"}
        values: 0+60x20
      - series: tilbot_job_lateness_seconds{region="pangyo"}
        values: 0+60x20
    alert_rule_test:
      - { alertname: TilbotJobLate, eval_time: 8m, exp_alerts: [] }
      - alertname: TilbotJobLate
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: A scheduled job is more than five minutes overdue.

  - name: a pod's first failed run is reported for an hour, and so is its second
    interval: 1m
    input_series:
      - series: tilbot_runs_total{region="gasan", status="succeeded"}
        values: 0+1x180
      - series: tilbot_runs_total{region="gasan", status="failed"}
        values: _x10 1x139 2x30
    alert_rule_test:
      - { alertname: TilbotRunFailed, eval_time: 5m, exp_alerts: [] }
      - alertname: TilbotRunFailed
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, status: failed }
            exp_annotations:
              summary: A scheduled run ended as failed in the last hour.
      - { alertname: TilbotRunFailed, eval_time: 2h, exp_alerts: [] }
      - alertname: TilbotRunFailed
        eval_time: 160m
        exp_alerts:
          - exp_labels: { severity: warning, status: failed }
            exp_annotations:
              summary: A scheduled run ended as failed in the last hour.

  - name: a long outbox that shrinks is left alone
    interval: 1m
    input_series:
      - series: tilbot_outbox_waiting{region="gasan"}
        values: 0x19 2000-50x40
      - series: tilbot_outbox_oldest_seconds{region="gasan"}
        values: 0x19 0+60x40
    alert_rule_test:
      - { alertname: TilbotOutboxGrowing, eval_time: 41m, exp_alerts: [] }
      - { alertname: TilbotOutboxGrowing, eval_time: 55m, exp_alerts: [] }

  - name: an outbox that stands still is reported
    interval: 1m
    input_series:
      - series: tilbot_outbox_waiting{region="gasan"}
        values: 0x19 3x40
      - series: tilbot_outbox_oldest_seconds{region="gasan"}
        values: 0x19 0+60x40
    alert_rule_test:
      - { alertname: TilbotOutboxGrowing, eval_time: 35m, exp_alerts: [] }
      - alertname: TilbotOutboxGrowing
        eval_time: 42m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Messages have waited over 15 minutes, and the outbox is not shrinking.

  - name: a parked message is reported until it is retried
    interval: 1m
    input_series:
      - series: tilbot_outbox_parked{region="gasan"}
        values: 0x4 1x9 0x5
    alert_rule_test:
      - { alertname: TilbotOutboxParked, eval_time: 4m, exp_alerts: [] }
      - alertname: TilbotOutboxParked
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Slack refused a message for good, and it is parked.
      - { alertname: TilbotOutboxParked, eval_time: 16m, exp_alerts: [] }
