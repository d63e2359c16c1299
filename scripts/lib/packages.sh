# shellcheck shell=bash
# Installs the system's packages. A script adds those that it lacks to `missing`, by Debian's names, and then calls install_missing.

case $(uname) in
  Linux) system=linux ;;
  Darwin) system=macos ;;
  # Git Bash, MSYS2 and Cygwin each have a name of their own.
  *) system=windows ;;
esac
# An installer changes the PATH only for later terminals, and LLVM's doesn't change it at all.
[ $system != windows ] || PATH=$PATH:'/c/Program Files/nodejs:/c/Program Files/LLVM/bin:/c/Program Files/dotnet'

missing=()
# Every build needs these. Lua, SQLite and ring are built from C, and clang builds the script engines for browsers.
# On Windows and macOS, installing Rust has already asked for a C compiler.
[ $system != linux ] || command -v cc >/dev/null || missing+=(build-essential)
command -v npm >/dev/null || missing+=(npm)
if [ $system = macos ]; then
  # Apple's own clang has no WebAssembly target.
  [ -x /opt/homebrew/opt/llvm/bin/clang ] || [ -x /usr/local/opt/llvm/bin/clang ] || missing+=(clang)
else
  command -v clang >/dev/null || missing+=(clang)
fi

install_missing() {
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ $system = windows ] && command -v winget >/dev/null; then
    install_with_winget
  elif [ $system = macos ] && command -v brew >/dev/null; then
    install_with_brew
  elif command -v apt-get >/dev/null; then
    install_with_apt
  else
    echo "This needs these programs, by Debian's names: ${missing[*]}. Install them, and run it again." >&2
    exit 1
  fi
}

install_with_apt() {
  echo "Installing with apt-get: ${missing[*]}" >&2
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update
  "${as_root[@]}" apt-get install -y "${missing[@]}"
}

install_with_brew() {
  local names=("${missing[@]/#npm/node}")
  names=("${names[@]/#clang/llvm}")
  brew install "${names[@]/#dotnet-sdk-10.0/dotnet}"
}

install_with_winget() {
  local name
  for name in "${missing[@]}"; do
    case $name in
      npm) name=OpenJS.NodeJS.LTS ;;
      clang) name=LLVM.LLVM ;;
      dotnet-sdk-10.0) name=Microsoft.DotNet.SDK.10 ;;
    esac
    winget install --exact --id "$name" --no-upgrade --source winget
  done
}
