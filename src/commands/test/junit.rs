//! Results as JUnit XML: a suite for each file.

use std::fmt::Write;

use whipcord_harness::testing::Outcome;

use crate::commands::findings::{self, shown_path};

/// Safe in text and in an attribute. XML 1.0 has no way to write most control characters.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '<' | '>' | '"' | '\n' => format!("&#{};", u32::from(c)),
        '\u{fffe}' | '\u{ffff}' | ..' ' => char::REPLACEMENT_CHARACTER.into(),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}

fn totals(outcomes: &[Outcome]) -> String {
    let failures = outcomes
        .iter()
        .filter(|outcome| !outcome.failures.is_empty())
        .count();
    let seconds: f64 = outcomes
        .iter()
        .map(|outcome| outcome.time.as_secs_f64())
        .sum();
    format!(
        r#"tests="{}" failures="{failures}" errors="0" time="{:.3}""#,
        outcomes.len(),
        seconds.abs()
    )
}

pub fn document(outcomes: &[Outcome]) -> String {
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n",
        totals(outcomes)
    );
    for suite in outcomes.chunk_by(|a, b| a.file == b.file) {
        let file = escaped(&shown_path(&suite[0].file));
        _ = writeln!(xml, r#"  <testsuite name="{file}" {}>"#, totals(suite));
        for outcome in suite {
            let (name, seconds) = (escaped(&outcome.name), outcome.time.as_secs_f64());
            _ = writeln!(
                xml,
                r#"    <testcase classname="{file}" name="{name}" file="{file}" time="{seconds:.3}">"#
            );
            if let Some(first) = outcome.failures.first() {
                let all: Vec<_> = outcome
                    .failures
                    .iter()
                    .map(|failure| findings::text(failure, |text, _| text.into()))
                    .collect();
                _ = writeln!(
                    xml,
                    r#"      <failure message="{}">{}</failure>"#,
                    escaped(&first.message),
                    escaped(&all.join("\n"))
                );
            }
            if !outcome.printed.is_empty() {
                let lines: Vec<_> = outcome.printed.iter().map(ToString::to_string).collect();
                _ = writeln!(
                    xml,
                    "      <system-out>{}</system-out>",
                    escaped(&lines.join("\n"))
                );
            }
            xml += "    </testcase>\n";
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}
