//! `whipcord check`, for servers and resources.

use std::path::Path;

use whipcord_scripting_boundary::Command;

use crate::harness::NO_NETWORK;
use crate::{Finding, Harness, HarnessError, LinkConditions, Subject, lua_lints};

/// How long the simulated player stays, so that short timers fire.
const VISIT_SECONDS: f64 = 5.0;

/// Checks a server or a resource, and returns the problems found. It reads the settings and
/// manifests, parses the scripts, starts the resources, and lets a player join and leave. It
/// changes none of the server's files and uses no network.
///
/// ```
/// use whipcord_harness::{check, scratch_server};
///
/// let server = scratch_server(&[("resources/greeter/server.js", "greet();")])?;
/// let findings = check(server.path());
/// assert!(findings[0].is_error);
/// assert_eq!(findings[0].line, Some(1));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn check(path: &Path) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Err(error) = try_out(path, &mut findings) {
        findings.extend(Finding::of_failure(error, path));
    }
    findings
}

fn try_out(path: &Path, findings: &mut Vec<Finding>) -> Result<(), HarnessError> {
    let subject = Subject::open(path)?;
    findings.extend(subject.problems().map(Finding::from));
    if subject.resources().next().is_none() {
        return Ok(());
    }
    let mut harness = Harness::serve(subject.starting(subject.resources()), 1)?;
    harness.finish_starting();
    let visitor = harness.join("Checker", LinkConditions::LOOPBACK);
    let refusal = harness.client(visitor).session.closed().map(String::from);
    harness.advance(VISIT_SECONDS);
    harness.leave(visitor);
    harness.settle();
    harness.command(Command::Shutdown);
    harness.finish_starting();

    // The scripts are also parsed separately. A run stops at a resource's first syntax error, and
    // skips a resource whose dependency failed.
    let faults = std::mem::take(&mut harness.script_log.borrow_mut().faults);
    let faults = subject
        .loaded
        .resources
        .iter()
        .filter(|loaded| subject.resources().any(|chosen| chosen.name == loaded.name))
        .flat_map(|resource| harness.scripts.parse_loaded(resource))
        .chain(faults);
    for mut finding in faults.map(|fault| Finding::of_fault(fault, &subject.loaded.resources)) {
        if finding.message.contains(NO_NETWORK) {
            finding.is_error = false;
            if finding.message.ends_with("(in its start)") {
                finding.message += "; unless the script catches it, such a failure ends the start";
            }
        }
        // A timer repeats its error, and a syntax error is found twice.
        let is_repeat = |other: &Finding| {
            (&other.file, other.line) == (&finding.file, finding.line)
                && finding.message.starts_with(&other.message)
        };
        if !findings.iter().any(is_repeat) {
            findings.push(finding);
        }
    }
    findings.extend(
        subject
            .resources()
            .flat_map(|resource| lua_lints::find(&resource.dir)),
    );
    if let Some(reason) = refusal.filter(|_| findings.iter().all(|finding| !finding.is_error)) {
        let message = format!(
            "the pretend player was refused ({reason}), so what follows an arrival was not checked"
        );
        findings.push(Finding {
            is_error: false,
            ..Finding::error(path, message)
        });
    }
    Ok(())
}
