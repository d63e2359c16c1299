# shellcheck shell=bash
# Installs Debian packages. A script adds those that it lacks to `missing`, and then calls install_missing.

missing=()
# Every build needs these. Lua, SQLite and ring are built from C, and clang builds the script engines for browsers.
command -v cc >/dev/null || missing+=(build-essential)
command -v npm >/dev/null || missing+=(npm)
command -v clang >/dev/null || missing+=(clang)

install_missing() {
  [ ${#missing[@]} -gt 0 ] || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This needs these programs, by Debian's names: ${missing[*]}. Install them, and run it again." >&2
    exit 1
  fi
  echo "Installing with apt-get: ${missing[*]}" >&2
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update
  "${as_root[@]}" apt-get install -y "${missing[@]}"
}
