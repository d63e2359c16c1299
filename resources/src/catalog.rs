//! `catalog.json`: the names of the game's own assets.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::json::{self, Dialect};
use crate::problem::{Problem, Report};
use crate::text::MAX_TEXT_MIB;
use crate::wording::{quoted, suggest_or_list};

/// The game assets that scripts may name. A list that the file leaves out is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Catalog {
    /// Models, for props.
    pub models: Vec<String>,
    /// Particle effects.
    pub effects: Vec<String>,
    /// Animation clips.
    pub clips: Vec<String>,
}

impl Catalog {
    pub(crate) fn read(path: &Path) -> Result<Self, Vec<Problem>> {
        let document =
            json::read(path, Dialect::Commented, MAX_TEXT_MIB).map_err(|problem| vec![problem])?;
        let mut report = Report::new(path);
        let mut catalog = Self::default();
        for member in report
            .check(document.members("the catalog"))
            .unwrap_or_default()
        {
            let list = match member.key.as_str() {
                "models" => &mut catalog.models,
                "effects" => &mut catalog.effects,
                "clips" => &mut catalog.clips,
                _ if member.is_annotation() => continue,
                // An error, since the list that was meant would be empty and refuse every name.
                key => {
                    let advice = suggest_or_list(key, &["models", "effects", "clips"]);
                    report.error(member.at, format!("unknown list {}{advice}", quoted(key)));
                    continue;
                }
            };
            let names = report
                .check(member.node.texts(&quoted(&member.key)))
                .unwrap_or_default();
            list.extend(names.into_iter().map(|name| name.text.trim().to_owned()));
        }
        if report.has_errors() {
            Err(report.into_problems())
        } else {
            Ok(catalog)
        }
    }
}
