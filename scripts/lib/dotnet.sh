# shellcheck shell=bash
# Sets DOTNET_ROOT to the SDK of .NET 10 that is installed, or else to where install_dotnet puts one.

mkdir -p "${CARGO_TARGET_DIR:-target}"
dotnet_prefix=$(realpath "${CARGO_TARGET_DIR:-target}")/tools/dotnet
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1

find_dotnet() {
  local root listed
  # It prints a line such as "10.0.100 [/usr/lib/dotnet/sdk]" for each.
  listed=$(dotnet --list-sdks 2>/dev/null | sed -nE 's/.*\[(.*).sdk\].*/\1/p' | tr '\134' / | tail -n 1) || true
  for root in "${DOTNET_ROOT:-}" "$listed" "$HOME/.dotnet" "$dotnet_prefix/lib/dotnet"; do
    export DOTNET_ROOT=$root
    ! compgen -G "$root/sdk/1[0-9].*" >/dev/null || return 0
  done
  return 1
}
find_dotnet || true

# Windows, macOS and Ubuntu have a package for it. Debian has none, so there it comes from conda-forge.
install_dotnet() {
  local conda
  ! find_dotnet || return 0
  conda=$(command -v micromamba || command -v mamba || command -v conda || true)
  [ "$(uname)" = Linux ] || conda=
  if [ -n "$conda" ]; then
    echo "Installing .NET from conda-forge in $dotnet_prefix" >&2
    "$conda" create --yes --quiet --prefix "$dotnet_prefix" --override-channels --channel conda-forge 'dotnet-sdk=10' 'dotnet-runtime=10'
  elif [ "$(uname)" != Linux ] || apt-cache show dotnet-sdk-10.0 >/dev/null 2>&1; then
    # shellcheck disable=SC2034 # install_missing reads it.
    missing=(dotnet-sdk-10.0)
    install_missing
  else
    echo "This needs the SDK of .NET 10. Install it, or micromamba, which this script then uses, and run it again." >&2
    exit 1
  fi
}
