//! Finds and reads a resource's scripts, and settles each side's language.

use std::collections::HashSet;

use crate::javascript::JAVASCRIPT_EXTENSIONS;
use crate::json::LocatedText;
use crate::listing::Kind;
use crate::manifest::{DEFAULT_SCRIPTS, Manifest, Side};
use crate::problem::{Position, Problem, Report, TextError};
use crate::resource::{Language, Script, Scripts};
use crate::runtime::{Runtime, is_for_dotnet};
use crate::text::read_text;
use crate::tree::{Found, PathError, Tree, extension};
use crate::wording::quoted;

pub(super) struct ResourceScripts {
    pub server: Option<Scripts>,
    pub client: Option<Scripts>,
    pub runtime: Option<Runtime>,
    /// Shared and client scripts.
    pub for_clients: Vec<ScriptFile>,
    pub for_server: Vec<ScriptFile>,
}

#[derive(Clone)]
pub(super) struct ScriptFile {
    pub found: Found,
    /// Where the manifest lists it.
    pub at: Position,
    source: String,
}

pub(super) fn read(tree: &Tree, manifest: &Manifest, report: &mut Report) -> ResourceScripts {
    let defaults = default_scripts(tree, manifest.server.language);
    let server_list = match &defaults[..] {
        _ if manifest.lists_scripts() => &manifest.server.scripts[..],
        [first, second] => {
            let advice = "say which one runs with \"serverScripts\" in \"kcds\"";
            report.error(
                first.at,
                format!("both {} and {} are here; {advice}", first.text, second.text),
            );
            &[]
        }
        at_most_one => at_most_one,
    };
    let shared = read_list(tree, &manifest.shared_scripts, &[], report);
    let for_server = read_list(tree, server_list, &shared, report);
    let for_clients = read_list(tree, &manifest.client.scripts, &shared, report);

    if let Some(unused) = defaults
        .first()
        .filter(|_| manifest.lists_scripts() && server_list.is_empty())
        && !for_clients
            .iter()
            .any(|file| file.found.path.eq_ignore_ascii_case(&unused.text))
    {
        let advice = "once any script is listed, it must be too; add it to \"serverScripts\"";
        report.warn(unused.at, format!("{} won't run: {advice}", unused.text));
    }
    let is_csharp = manifest.server.language.is_none()
        && for_server
            .iter()
            .any(|file| is_for_dotnet(&file.found.path));
    let server = if is_csharp {
        assemble_csharp(&for_server, report)
    } else {
        assemble("server", &manifest.server, &for_server, report)
    };
    let runtime = match server.as_ref().map(|scripts| scripts.language) {
        Some(_) if is_csharp => Some(Runtime::DotNet),
        Some(Language::JavaScript) if manifest.wants_node => Some(Runtime::Node),
        _ => None,
    };
    // A shared script of no known language would be reported once for each side.
    let client = if report.has_errors() {
        None
    } else {
        assemble("client", &manifest.client, &for_clients, report)
    };
    ResourceScripts {
        server,
        client,
        runtime,
        for_clients,
        for_server,
    }
}

fn default_scripts(tree: &Tree, declared: Option<Language>) -> Vec<LocatedText> {
    let mut present = DEFAULT_SCRIPTS.to_vec();
    present.retain(|(name, _)| !matches!(tree.find(name), Err(PathError::Missing { .. })));
    // The first release ran the other script of such a resource.
    if present.len() > 1 {
        present.retain(|(name, _)| !is_for_dotnet(name));
    }
    if present.len() > 1 {
        present.retain(|(_, language)| declared.is_none_or(|declared| declared == *language));
    }
    present
        .into_iter()
        .map(|(name, _)| LocatedText {
            text: name.to_owned(),
            at: Position::START,
        })
        .collect()
}

/// `earlier`, followed by the scripts of `list`.
fn read_list(
    tree: &Tree,
    list: &[LocatedText],
    earlier: &[ScriptFile],
    report: &mut Report,
) -> Vec<ScriptFile> {
    let mut files = earlier.to_vec();
    let mut seen: HashSet<_> = earlier
        .iter()
        .map(|file| file.found.real_path.clone())
        .collect();
    for written in list {
        let Some(found) = report.check(locate(tree, written)) else {
            continue;
        };
        if !seen.insert(found.real_path.clone()) {
            report.warn(
                written.at,
                format!(
                    "the script {} is already listed; it runs once",
                    quoted(&written.text)
                ),
            );
            continue;
        }
        match source_of(&found) {
            Ok(source) => files.push(ScriptFile {
                found,
                at: written.at,
                source,
            }),
            Err(problem) => report.add(problem),
        }
    }
    files
}

fn source_of(found: &Found) -> Result<String, Problem> {
    if extension(&found.path) != "dll" {
        return read_text(&found.location);
    }
    let mut hasher = blake3::Hasher::new();
    let hashed = std::fs::File::open(&found.location)
        .and_then(|file| Ok(hasher.update_reader(file)?.finalize().to_string()));
    hashed.map_err(|error| Problem::error(&found.location, format!("can't be read: {error}")))
}

fn locate(tree: &Tree, written: &LocatedText) -> Result<Found, TextError> {
    let cause = match tree.find(&written.text) {
        Ok(found) if found.kind == Kind::File => return Ok(found),
        Ok(_) => "is not a file".to_owned(),
        Err(PathError::Missing { .. }) if written.text.contains('*') => {
            "is a pattern; list each script, in the order they should run".to_owned()
        }
        Err(error) => error.to_string(),
    };
    Err(written
        .at
        .error(format!("the script {} {cause}", quoted(&written.text))))
}

fn assemble(
    side_name: &str,
    side: &Side,
    files: &[ScriptFile],
    report: &mut Report,
) -> Option<Scripts> {
    let by_extension = report.check(language_by_extension(side_name, side, files))?;
    if let (Some(declared), Some((apparent, file))) = (side.language, by_extension)
        && declared != apparent
    {
        let path = quoted(&file.found.path);
        report.warn(
            file.at,
            format!("{path} looks like {apparent}, but \"language\" makes it run as {declared}"),
        );
    }
    let language = side
        .language
        .or(by_extension.map(|(language, _)| language))
        .filter(|_| !files.is_empty())?;
    Some(scripts_of(language, files))
}

fn assemble_csharp(files: &[ScriptFile], report: &mut Report) -> Option<Scripts> {
    if let Some(other) = files.iter().find(|file| !is_for_dotnet(&file.found.path)) {
        let path = quoted(&other.found.path);
        report.error(other.at, format!("the script {path} is not C#, but another is; all server scripts, shared ones too, must be in one language"));
        return None;
    }
    Some(scripts_of(Language::JavaScript, files))
}

fn scripts_of(language: Language, files: &[ScriptFile]) -> Scripts {
    let files = files.iter().map(|file| Script {
        path: file.found.path.clone(),
        source: file.source.clone(),
    });
    Scripts {
        language,
        files: files.collect(),
    }
}

/// The one language that the extensions point to, and the first script that does.
fn language_by_extension<'a>(
    side_name: &str,
    side: &Side,
    files: &'a [ScriptFile],
) -> Result<Option<(Language, &'a ScriptFile)>, TextError> {
    let mut settled = None;
    for file in files {
        let refuse = |cause: &str| {
            Err(file
                .at
                .error(format!("the script {} {cause}", quoted(&file.found.path))))
        };
        let language = match extension(&file.found.path).as_str() {
            "js" | "cjs" => Language::JavaScript,
            "lua" => Language::Lua,
            _ if side.language.is_some() => continue,
            "cs" | "dll" => {
                return refuse(
                    "is C#, which runs only on the server; write client scripts in JavaScript or Lua",
                );
            }
            other if JAVASCRIPT_EXTENSIONS.contains(&other) => Language::JavaScript,
            _ => {
                return refuse(
                    "is in no known language; end its name in .js, .ts, .lua or .cs, or set \"language\"",
                );
            }
        };
        let (first_language, first) = *settled.get_or_insert((language, file));
        if language != first_language {
            return refuse(&format!(
                "is {language}, but {} is {first_language}; all {side_name} scripts, shared ones too, must be in one language",
                quoted(&first.found.path)
            ));
        }
    }
    Ok(settled)
}
