"""Merges the rustdoc JSON of several crates into one crate, for cargo-semver-checks.

    merge_rustdoc.py CRATE.json... > MERGED.json

cargo-semver-checks reads one crate at a time, so it reports an item as removed if the item has moved to another crate,
even if it is re-exported at its old path. In the merged crate, each crate is a module, and re-exports can be followed.
"""

import json
import sys
from pathlib import Path
from typing import Any

Object = dict[str, Any]

# The version of rustdoc's format that ID_FIELDS was written for. The rustdoc-types crate describes each version.
FORMAT_VERSION = 57
# The fields that hold an item's id, or a list of ids.
ID_FIELDS = {"id", "parent", "items", "fields", "tuple", "variants", "impls", "implementations"}
# In rustdoc's format, the crate that is documented has this number.
OWN_CRATE = 0
OTHER_CRATE = 1
ROOT_ID = 0


def renumber(node: Any, new_ids: dict[int, int], offset: int, field: str = "") -> Any:
    """Copies JSON. An id that is in `new_ids` is replaced, and any other gets `offset` added."""
    if isinstance(node, dict):
        return {name: renumber(value, new_ids, offset, name) for name, value in node.items()}
    if isinstance(node, list):
        return [renumber(value, new_ids, offset, field) for value in node]
    if field in ID_FIELDS and isinstance(node, int):
        return new_ids.get(node, node + offset)
    if field == "crate_id" and node != OWN_CRATE:
        return OTHER_CRATE
    return node


def full_name(summary: Object) -> tuple[str, ...]:
    """Names an item in the same way in every crate that mentions it."""
    return (summary["kind"], *summary["path"])


def merge(crates: list[Object]) -> Object:
    # Each crate numbers its items from 0, so each gets a range of its own.
    offsets = [(number + 1) * 10_000_000 for number in range(len(crates))]
    definitions = {
        full_name(summary): int(old_id) + offset
        for crate, offset in zip(crates, offsets, strict=True)
        for old_id, summary in crate["paths"].items()
        if summary["crate_id"] == OWN_CRATE
    }

    index: dict[int, Object] = {}
    paths: dict[int, Object] = {}
    modules: list[int] = []
    for crate, offset in zip(crates, offsets, strict=True):
        # A mention of another crate's item gets the id that the item has where it is defined.
        imported = {
            int(old_id): definitions[full_name(summary)]
            for old_id, summary in crate["paths"].items()
            if summary["crate_id"] != OWN_CRATE and full_name(summary) in definitions
        }
        for table, merged in [(crate["index"], index), (crate["paths"], paths)]:
            for old_id, entry in table.items():
                if int(old_id) not in imported:
                    merged[int(old_id) + offset] = renumber(entry, imported, offset)
        modules.append(crate["root"] + offset)
        index[modules[-1]]["inner"]["module"]["is_crate"] = False

    root = {"is_crate": True, "is_stripped": False, "items": modules}
    index[ROOT_ID] = {**index[modules[0]], "id": ROOT_ID, "name": "workspace", "inner": {"module": root}}
    paths[ROOT_ID] = {"crate_id": OWN_CRATE, "kind": "module", "path": ["workspace"]}
    return {**crates[0], "root": ROOT_ID, "index": index, "paths": paths}


def main() -> None:
    crates: list[Object] = [json.loads(Path(file).read_bytes()) for file in sys.argv[1:]]
    for crate in crates:
        if crate["format_version"] != FORMAT_VERSION:
            print(f"warning: rustdoc's format is {crate['format_version']}, not {FORMAT_VERSION}", file=sys.stderr)
            break
    sys.stdout.write(json.dumps(merge(crates)))


if __name__ == "__main__":
    main()
