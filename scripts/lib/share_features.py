"""Prints the manifest of an empty crate that has all of today's dependencies, with today's features.

As a member of another copy of the workspace, it makes cargo choose the same features there. Without it, cargo would
compile boa and many other dependencies a second time.
"""

import json
import subprocess
from typing import Any


def main() -> None:
    command = ["cargo", "metadata", "--no-deps", "--format-version", "1"]
    packages: list[dict[str, Any]] = json.loads(subprocess.check_output(command))["packages"]
    features: dict[tuple[str, str, str, str], set[str]] = {}
    for package in packages:
        if any("proc-macro" in target["kind"] for target in package["targets"]):
            continue
        for dependency in package["dependencies"]:
            if dependency["source"] and dependency["kind"] != "build":
                alias = dependency["rename"] or dependency["name"]
                key = (alias, dependency["name"], dependency["req"], dependency["target"] or "")
                defaults = ["default"] if dependency["uses_default_features"] else []
                features.setdefault(key, set()).update(dependency["features"], defaults)

    print('[package]\nname = "todays-features"\nedition = "2024"\n\n[lib]\npath = "lib.rs"\ndoc = false')
    for (alias, name, version, platform), wanted in sorted(features.items()):
        table = f"target.'{platform}'.dependencies" if platform else "dependencies"
        print(f"\n[{table}.{alias}]\npackage = {json.dumps(name)}\nversion = {json.dumps(version)}")
        print(f"default-features = {json.dumps('default' in wanted)}")
        print(f"features = {json.dumps(sorted(wanted - {'default'}))}")


main()
