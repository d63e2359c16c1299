//! What `require` finds in edition 1: CommonJS files, as Node would choose them. Scripts depend on
//! exactly these results, so this search doesn't change.

use super::package_map::{IMPORT_CONDITIONS, REQUIRE_CONDITIONS, target};
use super::request::{Lookup, Request};
use super::{ModuleError, built_ins};
use crate::json::{Node, Value};
use crate::listing::Kind;
use crate::manifest::MANIFEST_FILE;
use crate::tree::{Found, components, extension, is_absolute, join, parent};
use crate::wording::quoted;

const PACKAGES_FOLDER: &str = "node_modules";
const EXTENSIONS: [&str; 3] = ["js", "cjs", "json"];
/// Tried last, only so that the error can say why they don't load.
const REFUSED_EXTENSIONS: [&str; 2] = ["node", "mjs"];

pub(super) fn find(request: &Request, from: &str) -> Result<Found, ModuleError> {
    let specifier = request.text.replace('\\', "/");
    let here = parent(from);
    let found = match specifier.split('/').next() {
        _ if specifier.is_empty() => {
            return Err(request.not_found("give a path like \"./util\", or a package's name"));
        }
        _ if is_absolute(&specifier) => return Err(request.outside()),
        Some("." | "..") => at_path(request, &join(here, &specifier))?,
        _ if specifier.starts_with('#') => private_import(request, here, &specifier)?,
        _ => in_packages(request, here, &specifier)?,
    };
    refuse_unless_commonjs(request, &found)?;
    Ok(found)
}

fn at_path(request: &Request, path: &str) -> Result<Found, ModuleError> {
    let expected = || {
        if extension(path).is_empty() {
            format!("{path}.js")
        } else {
            path.to_owned()
        }
    };
    file_or_folder(request, path)?.ok_or_else(|| request.no_file(&expected()))
}

fn file_or_folder(request: &Request, path: &str) -> Lookup {
    let names_folder = matches!(path.rsplit('/').next(), Some("" | "." | ".."));
    if !names_folder && let Some(found) = file(request, path)? {
        return Ok(Some(found));
    }
    match folder_entry(request, path)? {
        None if !names_folder => refused_file(request, path),
        found => Ok(found),
    }
}

fn file(request: &Request, path: &str) -> Lookup {
    request.first_file(
        [path.to_owned()]
            .into_iter()
            .chain(EXTENSIONS.map(|extension| format!("{path}.{extension}"))),
    )
}

fn refused_file(request: &Request, path: &str) -> Lookup {
    request.first_file(REFUSED_EXTENSIONS.map(|extension| format!("{path}.{extension}")))
}

fn index(request: &Request, folder: &str) -> Lookup {
    let extensions = EXTENSIONS.into_iter().chain(REFUSED_EXTENSIONS);
    request.first_file(extensions.map(|extension| join(folder, &format!("index.{extension}"))))
}

fn folder_entry(request: &Request, folder: &str) -> Lookup {
    let manifest = read_manifest(request, folder)?;
    if let Some(main) = manifest
        .as_ref()
        .and_then(|manifest| manifest.get("main")?.as_text())
    {
        let main = join(folder, main);
        for look in [file, index, refused_file] {
            if let Some(found) = look(request, &main)? {
                return Ok(Some(found));
            }
        }
    }
    index(request, folder)
}

fn in_packages(request: &Request, here: &str, specifier: &str) -> Result<Found, ModuleError> {
    let name_parts = if specifier.starts_with('@') { 2 } else { 1 };
    let name_end = specifier
        .match_indices('/')
        .nth(name_parts - 1)
        .map_or(specifier.len(), |(index, _)| index);
    let (name, sub_path) = specifier.split_at(name_end);
    let mut is_installed = false;
    // Unlike in Node, an installed package wins over a built-in: that is how `events` or `buffer`
    // can be supplied.
    for folder in upwards(here) {
        let package = join(&join(folder, PACKAGES_FOLDER), name);
        is_installed |= request.probe(&package, Kind::Folder)?.is_some();
        let manifest = read_manifest(request, &package)?;
        let exports = manifest
            .as_ref()
            .and_then(|manifest| manifest.get("exports"));
        if let Some(exports) = exports.filter(|exports| !matches!(exports.value, Value::Null)) {
            return at_path(
                request,
                &join(
                    &package,
                    &mapped(request, exports, &format!(".{sub_path}"))?,
                ),
            );
        }
        if let Some(found) = file_or_folder(request, &format!("{package}{sub_path}"))? {
            return Ok(found);
        }
    }
    Err(if is_installed {
        request.not_found(format!(
            "the package {} is installed, but has no such file",
            quoted(name)
        ))
    } else if let Some(built_in) = built_ins::of_node(request.text) {
        built_in
    } else if matches!(file_or_folder(request, &join(here, specifier)), Ok(Some(_))) {
        request.not_found(format!(
            "that names a package; did you mean {}?",
            quoted(&format!("./{specifier}"))
        ))
    } else {
        request.not_found(format!(
            "there is no package {} in the resource's {PACKAGES_FOLDER}; add it there with npm install",
            quoted(name)
        ))
    })
}

/// A `#name` from the `imports` of the package that asks.
fn private_import(request: &Request, here: &str, specifier: &str) -> Result<Found, ModuleError> {
    let undeclared = || request.not_found("the nearest package.json has no \"imports\"");
    let (package, manifest) = enclosing_package(request, here)?.ok_or_else(undeclared)?;
    let target = mapped(
        request,
        manifest.get("imports").ok_or_else(undeclared)?,
        specifier,
    )?;
    if target.starts_with('.') {
        at_path(request, &join(package, &target))
    } else {
        in_packages(request, package, &target)
    }
}

fn mapped(request: &Request, map: &Node, key: &str) -> Result<String, ModuleError> {
    match target(map, key, REQUIRE_CONDITIONS) {
        Some(path) if components(&path).is_err() => {
            Err(request.not_found("its package maps it to an invalid path"))
        }
        Some(path) => Ok(path),
        None if target(map, key, IMPORT_CONDITIONS).is_some() => Err(ModuleError::EsModule {
            request: request.text.to_owned(),
        }),
        None => Err(request.not_found(format!("its package.json doesn't export {}", quoted(key)))),
    }
}

fn refuse_unless_commonjs(request: &Request, found: &Found) -> Result<(), ModuleError> {
    let text = request.text.to_owned();
    match extension(&found.real_path).as_str() {
        "js" if is_in_es_package(request, &found.real_path)? => {
            Err(ModuleError::EsModule { request: text })
        }
        "js" | "cjs" | "json" => Ok(()),
        "mjs" => Err(ModuleError::EsModule { request: text }),
        "node" => Err(ModuleError::NativeAddon { request: text }),
        _ => Err(ModuleError::UnsupportedFile { request: text }),
    }
}

/// A resource's own scripts are CommonJS whatever its `type` says, so only installed packages are
/// asked.
fn is_in_es_package(request: &Request, path: &str) -> Result<bool, ModuleError> {
    if !path
        .split('/')
        .any(|name| name.eq_ignore_ascii_case(PACKAGES_FOLDER))
    {
        return Ok(false);
    }
    let package = enclosing_package(request, parent(path))?;
    Ok(package.is_some_and(|(_, manifest)| {
        manifest.get("type").and_then(Node::as_text) == Some("module")
    }))
}

fn enclosing_package<'a>(
    request: &Request,
    here: &'a str,
) -> Result<Option<(&'a str, Node)>, ModuleError> {
    for folder in upwards(here).take_while(|folder| !folder.ends_with(PACKAGES_FOLDER)) {
        if let Some(manifest) = read_manifest(request, folder)? {
            return Ok(Some((folder, manifest)));
        }
    }
    Ok(None)
}

fn read_manifest(request: &Request, folder: &str) -> Result<Option<Node>, ModuleError> {
    let found = request.probe(&join(folder, MANIFEST_FILE), Kind::File)?;
    Ok(found.map(|found| request.read_json(&found)).transpose()?)
}

/// `folder` and each one above it, ending with the resource's own.
fn upwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!folder.is_empty()).then(|| parent(folder))
    })
}
