//! Test results as JUnit XML, with a suite for each file.

use std::io;
use std::path::Path;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use whipcord_harness::testing::Outcome;

use crate::commands::findings::{self, shown_path};

pub fn write(path: &Path, outcomes: &[Outcome]) -> io::Result<()> {
    let mut report = Report::unnamed();
    report.set_time(total_time(outcomes));
    for of_one_file in outcomes.chunk_by(|a, b| a.file == b.file) {
        let file = printable(&shown_path(&of_one_file[0].file));
        let mut suite = TestSuite::new(&file);
        suite.set_time(total_time(of_one_file));
        suite.add_test_cases(of_one_file.iter().map(|outcome| test_case(&file, outcome)));
        report.add_test_suite(suite);
    }
    std::fs::write(path, report.to_string().map_err(io::Error::other)?)
}

fn test_case(file: &str, outcome: &Outcome) -> TestCase {
    let mut case = TestCase::new(printable(&outcome.name), status(outcome));
    case.set_classname(file).set_time(outcome.time);
    case.extra.insert("file".into(), file.into());
    if !outcome.printed.is_empty() {
        let lines: Vec<_> = outcome.printed.iter().map(ToString::to_string).collect();
        case.set_system_out(printable(&lines.join("\n")));
    }
    case
}

fn status(outcome: &Outcome) -> TestCaseStatus {
    let Some(first) = outcome.failures.first() else {
        return TestCaseStatus::success();
    };
    let all: Vec<_> = outcome
        .failures
        .iter()
        .map(|failure| findings::text(failure, |text, _| text.into()))
        .collect();
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status
        .set_message(printable(&first.message))
        .set_description(printable(&all.join("\n")));
    status
}

fn total_time(outcomes: &[Outcome]) -> Duration {
    outcomes.iter().map(|outcome| outcome.time).sum()
}

/// Replaces control characters, and the two others that XML 1.0 forbids, with U+FFFD.
///
/// `quick-junit` would drop the control characters without a trace, and write the other two into an invalid file.
fn printable(text: &str) -> String {
    text.replace(
        |c| c != '\n' && matches!(c, ..' ' | '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}
