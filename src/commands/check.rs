//! `whipcord check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use whipcord_harness::{Finding, Subject};
use whipcord_motion::Skeleton;
use whipcord_studio::Document;

use super::findings::{self, coloured, counted};
use super::ignore_broken_pipe;
use crate::Failure;

#[derive(Debug, Args)]
pub struct Check {
    /// Server folders, resources' folders or animations' JSON files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Print one JSON object, with errors and warnings
    #[arg(long)]
    json: bool,
}

pub fn check(arguments: &Check) -> Result<(), Failure> {
    let paths = arguments.paths.clone();
    let found = whipcord_scripting::run_guarded(move || {
        paths.iter().flat_map(|path| of_path(path)).collect()
    })?;
    let found: Vec<Finding> =
        found.unwrap_or_else(|stuck| vec![Finding::error(&arguments.paths[0], stuck)]);
    let (errors, warnings): (Vec<_>, Vec<_>) = found.iter().partition(|finding| finding.is_error);
    let output = if arguments.json {
        let list = |list: &[&Finding]| {
            list.iter()
                .map(|finding| findings::json(finding))
                .collect::<Value>()
        };
        json!({ "errors": list(&errors), "warnings": list(&warnings) }).to_string()
    } else {
        let each: String = warnings
            .iter()
            .chain(&errors)
            .map(|finding| findings::text(finding, coloured) + "\n\n")
            .collect();
        format!(
            "{each}{}, {}",
            counted(errors.len(), "error"),
            counted(warnings.len(), "warning")
        )
    };
    ignore_broken_pipe(writeln!(io::stdout(), "{output}"))?;
    if errors.is_empty() {
        Ok(())
    } else {
        Err(Failure::Reported)
    }
}

fn of_path(path: &Path) -> Vec<Finding> {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    match name.as_str() {
        _ if !path.exists() => vec![Finding::error(path, "there is no such file or folder")],
        "rope_keys.json" => rope_keys(path),
        _ if path.is_file()
            && name.ends_with(".json")
            && !["package.json", "server.json", "catalog.json"].contains(&&*name) =>
        {
            animation(path)
        }
        _ => {
            let subject = Subject::open(path);
            let recorded = subject
                .iter()
                .flat_map(Subject::resources)
                .map(|resource| resource.dir.join("rope_keys.json"));
            whipcord_harness::check(path)
                .into_iter()
                .chain(
                    recorded
                        .filter(|file| file.exists())
                        .flat_map(|file| rope_keys(&file)),
                )
                .collect()
        }
    }
}

/// Checks an animation's file. What the server would refuse is an error. The studio's findings are warnings, because
/// the animation still plays.
fn animation(path: &Path) -> Vec<Finding> {
    match whipcord_studio::read_document(path) {
        Ok(Document::Animation(animation)) => {
            let has_lash = animation.lash_track.is_some()
                || animation.keys.iter().any(|key| !key.lash.is_empty());
            // The file doesn't say what is held, so the whip is as long as its track.
            let mut whip = whipcord_studio::default_prop();
            whip.length = animation
                .lash_track
                .as_ref()
                .map_or(whip.length, |track| track.length);
            let report = whipcord_studio::check::check(
                &animation,
                has_lash.then_some(whip),
                &Skeleton::humanoid(),
            );
            report
                .problems
                .iter()
                .map(|problem| Finding {
                    is_error: false,
                    ..Finding::error(path, &problem.message)
                })
                .collect()
        }
        Ok(Document::RopeKeys(_)) => Vec::new(),
        Err(problem) => vec![Finding::from(&problem)],
    }
}

fn rope_keys(path: &Path) -> Vec<Finding> {
    whipcord_studio::read_rope_keys(path)
        .err()
        .iter()
        .map(Finding::from)
        .collect()
}
