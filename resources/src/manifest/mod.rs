//! What a resource's `package.json` says, before any file that it names is looked at.

mod schema;
mod values;

pub use self::schema::manifest_schema;
use crate::edition::Edition;
use crate::engine::JsEngine;
use crate::json::{LocatedText, Member, Node, Value};
use crate::problem::{Position, Report, TextError};
use crate::resource::{Dependency, ErrorBehavior, Language};
use crate::runtime::Runtime;
use crate::wording::{did_you_mean, nearest, quoted};

pub(crate) const MANIFEST_FILE: &str = "package.json";
pub(crate) const SECTION: &str = "kcds";
/// What runs when a manifest lists no script.
pub(crate) const DEFAULT_SCRIPTS: [(&str, Language); 3] = [
    ("server.js", Language::JavaScript),
    ("server.lua", Language::Lua),
    ("server.cs", Language::JavaScript),
];

const SCRIPT_KEYS: [&str; 3] = ["serverScripts", "clientScripts", "sharedScripts"];

#[derive(Default)]
pub(crate) struct Manifest {
    pub name: Option<LocatedText>,
    pub edition: Option<Edition>,
    pub engine: Option<JsEngine>,
    pub wants_node: bool,
    pub server: Side,
    pub client: Side,
    pub shared_scripts: Vec<LocatedText>,
    pub files: Vec<LocatedText>,
    pub exports: Vec<String>,
    pub requires: Vec<(Dependency, Position)>,
    pub error_behavior: ErrorBehavior,
    pub config: crate::Config,
}

#[derive(Default)]
pub(crate) struct Side {
    pub scripts: Vec<LocatedText>,
    pub language: Option<Language>,
}

impl Manifest {
    /// Reads as much as it can; whatever it can't is an error in `report`.
    pub fn interpret(document: &Node, report: &mut Report) -> Self {
        let mut manifest = Self::default();
        let Some(top_level) = report.check(document.members("a manifest")) else {
            return manifest;
        };
        manifest.name = report.check(values::name(document));
        warn_of_misplaced_keys(top_level, document.get(SECTION).is_some(), report);

        let section = document
            .get(SECTION)
            .filter(|section| !matches!(section.value, Value::Null));
        let members = section.and_then(|section| report.check(section.members(&quoted(SECTION))));
        for member in members
            .unwrap_or_default()
            .iter()
            .filter(|member| !member.is_annotation())
        {
            let outcome = manifest.take(member, report);
            report.check(outcome);
        }
        manifest
    }

    fn take(&mut self, member: &Member, report: &mut Report) -> Result<(), TextError> {
        let node = &member.node;
        let subject = format!("each item of {}", quoted(&member.key));
        let texts = || {
            node.one_or_many()
                .iter()
                .map(|item| item.text(&subject))
                .collect::<Result<Vec<_>, _>>()
        };
        match member.key.as_str() {
            "serverScripts" | "server" => self.server.scripts.extend(texts()?),
            "clientScripts" | "client" => self.client.scripts.extend(texts()?),
            "sharedScripts" => self.shared_scripts.extend(texts()?),
            "files" | "clientFiles" => self.files.extend(texts()?),
            "exports" => self
                .exports
                .extend(texts()?.into_iter().map(|name| name.text)),
            "language" => {
                [self.server.language, self.client.language] = values::languages(node, report)?
            }
            "edition" => self.edition = Some(node.edition()?),
            "engine" => (self.engine, self.wants_node) = values::engine(node)?,
            "errorBehavior" => self.error_behavior = values::error_behavior(node)?,
            "requires" | "resourceDependencies" => {
                for item in node.one_or_many() {
                    self.requires
                        .push((values::dependency(item, &subject, report)?, item.at));
                }
            }
            // The first release ignored this key, so a wrong one can't stop a resource.
            "config" => match crate::config::read(node, "\"config\"") {
                Ok(config) => self.config = config,
                Err(error) => report.warn(error.at, format!("{}; it is ignored", error.message)),
            },
            "priority" | "loadingScreen" => {}
            _ => warn_of_unknown_key(member, schema::KEYS.map(|(key, ..)| key), report),
        }
        Ok(())
    }

    pub fn lists_scripts(&self) -> bool {
        [
            &self.server.scripts,
            &self.client.scripts,
            &self.shared_scripts,
        ]
        .iter()
        .any(|list| !list.is_empty())
    }
}

fn warn_of_unknown_key<'a>(
    member: &Member,
    known: impl IntoIterator<Item = &'a str>,
    report: &mut Report,
) {
    let advice = did_you_mean(&member.key, known);
    report.warn(
        member.at,
        format!("unknown key {} is ignored{advice}", quoted(&member.key)),
    );
}

/// The top level belongs to npm, so only what is clearly meant for us gets a warning there.
fn warn_of_misplaced_keys(top_level: &[Member], has_section: bool, report: &mut Report) {
    for member in top_level {
        let key = member.key.as_str();
        if SCRIPT_KEYS.contains(&key)
            || matches!(
                key,
                "errorBehavior" | "resourceDependencies" | "clientFiles"
            )
            || (key == "engine"
                && member.node.as_text().is_some_and(|name| {
                    JsEngine::from_name(name).is_some() || name == Runtime::NODE_ENGINE
                }))
            || (key == "edition" && matches!(member.node.value, Value::Number(_)))
        {
            report.warn(
                member.at,
                format!(
                    "{} is ignored here; move it into \"{SECTION}\"",
                    quoted(key)
                ),
            );
        } else if !has_section && nearest(key, [SECTION]).is_some() {
            warn_of_unknown_key(member, [SECTION], report);
        }
    }
}
