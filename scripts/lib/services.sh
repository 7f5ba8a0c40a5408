# shellcheck shell=bash
# Throwaway PostgreSQL and Redis on loopback. Source common.sh and tools.sh first.

# PostgreSQL refuses to run as root. setpriv replaces itself with the server, so the pid is the server's.
unprivileged=(env -- LC_ALL=C)
if is_root; then
  unprivileged+=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
fi

make_data_folder() {
  mkdir -m 700 "$1"
  if is_root; then chown nobody "$1"; fi
}

# start_postgres on|off: the argument is fsync. Exports TEST_DATABASE_URL and TEST_PG_BIN.
start_postgres() {
  local fsync=$1 data=${scratch:?}/postgres port
  TEST_PG_BIN=$(postgres_bin)
  port=$(free_ports 1)
  make_data_folder "$data"
  (cd "$data" && "${unprivileged[@]}" "$TEST_PG_BIN/initdb" --pgdata "$data" --username postgres \
    --auth trust --encoding UTF8 --no-locale --no-sync >/dev/null)
  # SIGQUIT stops it without waiting for clients or a checkpoint.
  spawn postgres QUIT "${unprivileged[@]}" "$TEST_PG_BIN/postgres" -D "$data" -p "$port" \
    -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=400 -c "fsync=$fsync"
  await "$TEST_PG_BIN/pg_isready" --host 127.0.0.1 --port "$port" --username postgres
  export TEST_PG_BIN TEST_DATABASE_URL="postgres://postgres@127.0.0.1:$port/postgres"
}

# Exports TEST_REDIS_URL.
start_redis() {
  local data=${scratch:?}/redis port
  port=$(free_ports 1)
  make_data_folder "$data"
  spawn redis TERM "${unprivileged[@]}" redis-server --bind 127.0.0.1 --port "$port" --dir "$data" --save ''
  await redis-cli -h 127.0.0.1 -p "$port" ping
  export TEST_REDIS_URL="redis://127.0.0.1:$port"
}

# start_services on|off: installs and starts both. Tests turn fsync off; a benchmark needs it on.
start_services() {
  need cc make curl perl postgres redis-server
  start_postgres "$1"
  start_redis
}
