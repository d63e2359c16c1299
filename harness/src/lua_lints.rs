//! Mistakes in Lua that raise no error, so that `check` can find them only in the source.

use std::path::Path;

use whipcord_resources::read_text;

use crate::Finding;
use crate::walk::own_files;

const USERDATA: &str =
    "no value from Whipcord is userdata: a payload is a table, so test for \"table\" instead";

/// Warns of each test for userdata in a resource's Lua files. KCDS's payloads are userdata, so code
/// from its examples skips every payload here.
pub(crate) fn find(resource: &Path) -> Vec<Finding> {
    let mut findings = Vec::new();
    let files = own_files(resource).into_iter();
    for file in files.filter(|file| file.to_lowercase().ends_with(".lua")) {
        let path = resource.join(file);
        let source = read_text(&path).unwrap_or_default();
        for (number, line) in (1..).zip(source.lines()) {
            if tests_only_for_userdata(line) {
                findings.push(Finding {
                    is_error: false,
                    line: Some(number),
                    ..Finding::error(&path, USERDATA)
                });
            }
        }
    }
    findings
}

/// A line that accepts tables too works on both.
fn tests_only_for_userdata(line: &str) -> bool {
    let code = line.split("--").next().unwrap_or_default();
    let code = code
        .replace(char::is_whitespace, "")
        .replace('\'', "\"")
        .replace("~=", "==");
    let compares_with =
        |kind| code.contains(&format!("==\"{kind}\"")) || code.contains(&format!("\"{kind}\"=="));
    compares_with("userdata") && !compares_with("table")
}
