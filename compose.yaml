# Two pods on one PostgreSQL and one Redis, on one host. Copy .env.example to .env and fill it in first.
name: tilbot

x-pod: &pod
  build: .
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Draining takes at most 20 s, and the default allows only 10.
  stop_grace_period: 30s
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-environment: &environment
  SLACK_BOT_TOKEN: ${SLACK_BOT_TOKEN:?set it in .env}
  SLACK_SIGNING_SECRET: ${SLACK_SIGNING_SECRET:-}
  SLACK_APP_TOKEN: ${SLACK_APP_TOKEN:-}
  TILBOT_API_TOKEN: ${TILBOT_API_TOKEN:-}
  TILBOT_ADMINS: ${TILBOT_ADMINS:-}
  TILBOT_LOG: ${TILBOT_LOG:-}
  DATABASE_URL: postgres://tilbot:${POSTGRES_PASSWORD:?set it in .env}@postgres/tilbot
  REDIS_URL: redis://redis
  TILBOT_INDEX_DIR: /var/lib/tilbot/index

services:
  gasan:
    <<: *pod
    environment:
      <<: *environment
      TILBOT_REGION: gasan
    ports: ["127.0.0.1:3000:3000", "127.0.0.1:9090:9090"]
    volumes: ["gasan-index:/var/lib/tilbot/index"]

  pangyo:
    <<: *pod
    environment:
      <<: *environment
      TILBOT_REGION: pangyo
    ports: ["127.0.0.1:3001:3000", "127.0.0.1:9091:9090"]
    volumes: ["pangyo-index:/var/lib/tilbot/index"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tilbot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the server that only initialises the database does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tilbot]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    # Nothing in Redis needs to survive a restart.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  postgres:
  gasan-index:
  pangyo-index:
