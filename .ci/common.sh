# shellcheck shell=bash
# What the scripts in this folder share.
unset PYTHONDONTWRITEBYTECODE  # tests start hundreds of processes
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

step() { printf '\n== %s (%d s in)\n' "$1" "$SECONDS"; }

install_packages() {
  if ! dpkg -s "$@" >/dev/null 2>&1; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
  fi
}
