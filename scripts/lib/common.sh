# shellcheck shell=bash
# What every script shares: messages, a scratch folder, and child processes that end with the script.

step() { printf '\n==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }
is_root() { [ "$(id -u)" = 0 ]; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# Servers run as `nobody` under root, and root's own TMPDIR may be closed to that user.
if is_root; then scratch_parent=/tmp; else scratch_parent=${TMPDIR:-/tmp}; fi
scratch=$(mktemp -d "$scratch_parent/tilbot.XXXXXX")
chmod 711 "$scratch"

# "SIGNAL:PID" for each child, newest first, so that a server stops before what it depends on.
children=

stop_children() {
  local child
  for child in $children; do
    kill -s "${child%:*}" "${child#*:}" 2>/dev/null || true
    wait "${child#*:}" 2>/dev/null || true
  done
  children=
}

trap 'stop_children; rm -rf "$scratch"' EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

# spawn NAME SIGNAL COMMAND...: runs COMMAND, logging to $scratch/NAME.log, until SIGNAL ends it on exit.
spawn() {
  local name=$1 signal=$2
  shift 2
  "$@" >"$scratch/$name.log" 2>&1 </dev/null &
  spawned_name=$name
  spawned_pid=$!
  children="$signal:$spawned_pid $children"
}

# await COMMAND...: waits until COMMAND succeeds, or fails with the log of the child spawned last.
await() {
  local deadline=$((SECONDS + 120))
  until "$@" >/dev/null 2>&1; do
    if ! kill -0 "$spawned_pid" 2>/dev/null || [ "$SECONDS" -ge "$deadline" ]; then
      tail -n 40 "$scratch/$spawned_name.log" >&2
      die "$spawned_name did not start; the end of its log is above"
    fi
    sleep 0.1
  done
}

# free_ports COUNT: prints that many different loopback ports that nothing listens on.
free_ports() {
  perl -MIO::Socket::INET -le '
    my @sockets = map { IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1) or die $@ } 1 .. shift;
    print join " ", map { $_->sockport } @sockets' "$1"
}

# Keeps whatever runs next away from the caller's real Slack, database and Redis.
forget_real_settings() {
  local name
  for name in DATABASE_URL REDIS_URL SLACK_BOT_TOKEN SLACK_SIGNING_SECRET SLACK_APP_TOKEN TILBOT_API_TOKEN; do
    unset "$name" "${name}_FILE"
  done
  # A CI runner may itself be a pod, where tilbot would refuse the embedded database.
  unset KUBERNETES_SERVICE_HOST
  export SLACK_API_URL=http://127.0.0.1:9/api
}
