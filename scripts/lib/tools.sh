# shellcheck shell=bash
# Finds the programs that the checks run, and installs those that are missing. Source common.sh first.

# Outside the checkout, so that a fresh clone reuses it.
tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/tilbot
export PATH="$tool_cache/bin:$PATH:/usr/sbin"

is_debian_12() { grep -qs '^12\.' /etc/debian_version; }

# confirm ACTION: asks first when there is a terminal to ask in.
confirm() {
  local answer
  step "About to $1"
  [ -t 0 ] || return 0
  read -r -p 'Go ahead? [Y/n] ' answer
  case $answer in
    '' | [Yy]*) ;;
    *) die "the checks cannot run without it" ;;
  esac
}

as_root() {
  if is_root; then
    "$@"
  else
    have sudo || die "there is no sudo; run this as root, then try again: $*"
    sudo "$@"
  fi
}

# One unreachable third-party source fails the update, though the lists we need have arrived.
update_apt() {
  as_root apt-get update -qq || step "Some package lists could not be updated; going on with the rest"
}

# Prints the folder of initdb, pg_ctl and pg_dump, which Debian and Homebrew keep off PATH.
postgres_bin() {
  local folder
  while read -r folder; do
    if [ -x "$folder/initdb" ] && [ -x "$folder/pg_basebackup" ]; then
      echo "$folder"
      return
    fi
  done < <(
    echo "${TEST_PG_BIN:-}"
    if have initdb; then dirname "$(command -v initdb)"; fi
    printf '%s\n' /usr/lib/postgresql/*/bin /opt/homebrew/opt/postgresql@*/bin /usr/local/opt/postgresql@*/bin | sort -rV
  )
  return 1
}

is_installed() {
  case $1 in
    postgres) postgres_bin >/dev/null ;;
    perl) perl -MIO::Socket::INET -e 1 2>/dev/null ;;
    libevent | libssl) pkg-config --exists "$1" 2>/dev/null ;;
    *) have "$1" ;;
  esac
}

# packages_for MANAGER PROGRAM
packages_for() {
  case $1:$2 in
    apt-get:cc) echo build-essential ;;
    apt-get:chromedriver) echo chromium-driver ;;
    apt-get:libevent | apt-get:libssl) echo "$2-dev" ;;
    apt-get:npx | dnf:npx) echo npm ;;
    apt-get:postgres) echo postgresql ;;
    dnf:cc) echo gcc ;;
    dnf:faketime | brew:faketime) echo libfaketime ;;
    dnf:flake8 | dnf:mypy) echo "python3-$2" ;;
    dnf:postgres) echo postgresql-server ;;
    dnf:redis-server) echo /usr/bin/redis-server ;;
    dnf:shellcheck) echo ShellCheck ;;
    dnf:sqlite3 | brew:sqlite3) echo sqlite ;;
    brew:npx) echo node ;;
    brew:postgres) echo postgresql@17 ;;
    brew:promtool | dnf:promtool) echo prometheus ;;
    brew:redis-server) echo redis ;;
    *) echo "$2" ;;
  esac
}

# need PROGRAM...: installs the missing ones through the system's package manager.
need() {
  local program manager missing=() packages=()
  for program; do
    is_installed "$program" || missing+=("$program")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  for manager in apt-get dnf brew ''; do
    if have "$manager"; then break; fi
  done
  [ -n "$manager" ] || die "found none of apt-get, dnf and brew; install ${missing[*]} and try again"
  for program in "${missing[@]}"; do
    packages+=("$(packages_for "$manager" "$program")")
  done

  confirm "install with $manager: ${packages[*]}"
  case $manager in
    apt-get)
      update_apt
      as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${packages[@]}"
      ;;
    dnf) as_root dnf install -y "${packages[@]}" ;;
    brew) brew install "${packages[@]}" ;;
  esac
  for program in "${missing[@]}"; do
    is_installed "$program" || die "$program is still missing; install it, put it on PATH and try again"
  done
}

# Debian lacks most of these. They are always taken from the cache, so that kubectl matches the API server.
need_conda_tools() {
  local program complete=true prefix=$tool_cache/conda
  local programs=(kube-apiserver kubectl etcd actionlint docker-compose)
  local packages=(kubernetes-server=1.34 kubernetes-client=1.34 etcd actionlint docker-compose)
  for program in "${programs[@]}"; do
    [ -x "$tool_cache/bin/$program" ] || complete=false
  done
  if $complete; then return; fi

  have micromamba || die "the deployment checks take ${programs[*]} from conda-forge, which needs micromamba.
Install it (https://mamba.readthedocs.io), or link those programs into $tool_cache/bin."
  confirm "install from conda-forge into $prefix: ${packages[*]}"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}"
  mkdir -p "$tool_cache/bin"
  for program in "${programs[@]}"; do
    ln -sf "$prefix/bin/$program" "$tool_cache/bin/"
  done
}

# Debian 12 has promtool only in the package that also starts a Prometheus server, on tilbot's ops port.
# So the package is unpacked, not installed.
need_promtool() {
  if have promtool || ! is_debian_12; then
    need promtool
    return
  fi
  confirm "unpack promtool from Debian's prometheus package into $tool_cache/bin"
  update_apt
  mkdir -p "${scratch:?}/prometheus" "$tool_cache/bin"
  (cd "$scratch/prometheus" && apt-get download -qq prometheus && dpkg-deb --extract prometheus_*.deb .)
  install "$scratch/prometheus/usr/bin/promtool" "$tool_cache/bin/"
}

need_deployment_tools() {
  need curl perl openssl npx shellcheck
  need_conda_tools
  need_promtool
}

# The embedding model, 223 MB. Run again, this only checks its files.
need_model() {
  export TEST_MODEL_DIR=$tool_cache/model
  [ -d "$TEST_MODEL_DIR" ] || confirm "download the embedding model into $TEST_MODEL_DIR"
  cargo run --locked --quiet -- model fetch "$TEST_MODEL_DIR" >/dev/null
}

# Prepared statements work in transaction mode from 1.21 on.
pgbouncer_is_recent() {
  pgbouncer --version 2>/dev/null |
    awk -F '[ .]' 'NR == 1 { recent = $2 > 1 || $3 >= 21 } END { exit !recent }'
}

need_pgbouncer() {
  if pgbouncer_is_recent; then return; fi
  if is_debian_12; then build_pgbouncer; else need pgbouncer; fi
  hash -r
  pgbouncer_is_recent || die "the slow tests need PgBouncer 1.21 or later on PATH or in $tool_cache/bin"
}

# Debian 12 has 1.18 and no backport, so this builds Debian 13's source. apt fetches it and checks its
# signature, with package lists of its own: the system's sources stay as they are.
build_pgbouncer() {
  local build=${scratch:?}/pgbouncer mirror
  need cc make pkg-config libevent libssl
  confirm "build PgBouncer from Debian 13's source into $tool_cache/bin"
  mkdir -p "$build/lists/partial" "$tool_cache/bin"
  update_apt
  # shellcheck disable=SC2016 # apt expands the field
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$build/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$build/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$build/lists" -o "Dir::Cache=$build")
  (
    cd "$build" &&
      "${apt[@]}" update &&
      "${apt[@]}" source --download-only pgbouncer &&
      tar -xzf pgbouncer_*.orig.tar.gz --strip-components 1 &&
      ./configure --without-cares &&
      make -j 2 pgbouncer
  ) >"$build.log" 2>&1 || {
    tail -n 40 "$build.log" >&2
    die "PgBouncer did not build; the end of the log is above"
  }
  install "$build/pgbouncer" "$tool_cache/bin/"
}

# npm_tool PACKAGE@VERSION ARGUMENT...: runs a pinned program out of npm's own cache.
npm_tool() {
  need npx
  npx --yes --prefer-offline "$@"
}
