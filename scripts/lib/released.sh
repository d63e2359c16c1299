# shellcheck shell=bash
# What the scripts that work with the released commit share. Source it from the repository's root.

released_commit=6e791153327f8f3ce7bd40d300eff14190cdf883
mkdir -p "${CARGO_TARGET_DIR:-target}"
target=$(realpath "${CARGO_TARGET_DIR:-target}")
# All that is made from the released commit is kept here. Delete the folder to have it made again.
released=$target/released

# Replaces the folder $1 with the released commit's files.
unpack_released() {
  if ! git cat-file -e "$released_commit^{commit}" 2>/dev/null; then
    cat >&2 <<END
The compatibility checks build the released commit, ${released_commit:0:7}, and git doesn't have it here.
In a shallow clone, run "git fetch --unshallow". A source archive has no history, so clone the repository.
END
    exit 1
  fi
  rm -rf "$1"
  mkdir -p "$1"
  git archive "$released_commit" | tar -xf - -C "$1"
}

# Gives the copy in $1 today's versions, features and profiles of the dependencies, so that none is compiled again.
share_dependencies() {
  mkdir -p "$1/.ci/features"
  python3 scripts/lib/share_features.py > "$1/.ci/features/Cargo.toml"
  touch "$1/.ci/features/lib.rs"
  edit "$1/Cargo.toml" 's|^members = \[|&".ci/features", |'
  edit "$1/Cargo.toml" "/^\[profile/,\$d"
  sed -n '/^\[profile.dev/,/^\[profile.release/p' Cargo.toml | grep -v '^whipcord-physics' >> "$1/Cargo.toml"
  cp Cargo.lock "$1/"
}

# Replaces a file with the output of sed. The -i option differs between systems.
edit() {
  sed -E "$2" "$1" > "$1.new"
  mv "$1.new" "$1"
}

# Adds today's fixture maker to the copy of the released commit in $1, as the example make-fixtures.
add_fixture_maker() {
  tar -cf - tests/whipcord/released protocol/tests/protocol/released | tar -xf - -C "$1"
  cat >> "$1/Cargo.toml" <<END

[[example]]
name = "make-fixtures"
path = "tests/whipcord/released/make_fixtures.rs"
END
}

# Runs the cargo command $2 in the folder $1, which holds another copy of the workspace.
#
# The build folder is today's, so the dependencies that are compiled there are reused. Cargo names a workspace member's
# files after its relative path and its profile, so the copy needs a profile of its own or it would overwrite today's
# crates. The dependencies have no debug information or assertions anyway, so those settings change only the members.
# The finished programs go to $released/out, and leave target/debug/whipcord alone.
cargo_in() {
  (cd "$1" && CARGO_BUILD_BUILD_DIR=$target CARGO_TARGET_DIR=$released/out \
    cargo "$2" --config profile.dev.debug=false --config profile.dev.debug-assertions=false "${@:3}")
}
