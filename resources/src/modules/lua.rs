//! Lua's module names, which start from the resource's folder whichever script asks.

use super::request::Request;
use super::{ModuleError, built_ins};
use crate::tree::Found;

pub(super) fn find(request: &Request) -> Result<Found, ModuleError> {
    let name = request.text;
    if name.is_empty() {
        return Err(request.not_found("give a name, like \"lib.util\" for lib/util.lua"));
    }
    let as_path = |name: &str| {
        if name.contains(['/', '\\']) {
            name.to_owned()
        } else {
            name.replace('.', "/")
        }
    };
    // Writing the extension is a common slip, so "a.lua" may mean a.lua once a/lua.lua has been
    // tried.
    let stem = name.strip_suffix(".lua").unwrap_or(name);
    let expected = format!("{}.lua", as_path(stem));
    let found = request.first_file([
        as_path(name) + ".lua",
        as_path(name) + "/init.lua",
        expected.clone(),
    ])?;
    found.ok_or_else(|| built_ins::of_lua(name).unwrap_or_else(|| request.no_file(&expected)))
}
