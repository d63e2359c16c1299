//! Finds modules as a bundler for the browser does, with `oxc_resolver`.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use oxc_resolver::{FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric};

use super::request::{Lookup, Place, Request};
use super::{ModuleError, ModuleFiles, edition_1, lua};
use crate::edition::{Difference, Edition};
use crate::javascript::JAVASCRIPT_EXTENSIONS;
use crate::listing::Kind;
use crate::module_request::RequestKind;
use crate::resource::Language;
use crate::tree::{Found, Tree, components, extension, is_absolute, join, parent};

/// The folder in which oxc_resolver sees the resource. Nothing exists outside it.
const ROOT: &str = "/resource";

/// Finds the modules of one resource. It remembers the folders that it has looked in, so make a new
/// one when files may have changed.
///
/// ```
/// use whipcord_resources::{Edition, Language, ModuleResolver, RequestKind};
///
/// # let scratch = tempfile::tempdir()?;
/// # let dir = scratch.path();
/// std::fs::write(dir.join("dice.ts"), "export const sides = 6;")?;
/// let resolver = ModuleResolver::on_disk(dir, Language::JavaScript, Edition::Two);
/// let path = resolver.locate("server.ts", "./dice.js", RequestKind::Import)?;
/// assert_eq!(path.as_deref(), Some("dice.ts"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ModuleResolver {
    pub(super) language: Language,
    edition: Edition,
    files: Arc<Files>,
    for_require: [ResolverGeneric<Confined>; 4],
    for_import: [ResolverGeneric<Confined>; 4],
}

struct Files {
    place: Place,
    /// The path of each `package.json` that has been read.
    manifests: Mutex<BTreeSet<String>>,
}

impl ModuleResolver {
    /// A resolver for the resource whose folder is `dir`.
    pub fn on_disk(dir: &Path, language: Language, edition: Edition) -> Self {
        Self::new(Place::Disk(Tree::new(dir)), language, edition)
    }

    /// A resolver for the files that a client has of a resource.
    pub fn in_memory(files: ModuleFiles, language: Language, edition: Edition) -> Self {
        Self::new(Place::Memory(files), language, edition)
    }

    fn new(place: Place, language: Language, edition: Edition) -> Self {
        let files = Arc::new(Files {
            place,
            manifests: Mutex::default(),
        });
        let shared =
            ResolverGeneric::new_with_file_system(Confined(Some(files.clone())), options(&[], &[]));
        // A package is first asked for what fits, then for its other format, and last for Node's.
        let passes = |fitting: &[&str], main_fields: &[&str]| {
            let any_format = ["browser", "import", "require", "module", "module-sync"];
            let for_node =
                [fitting, &any_format].map(|conditions| [conditions, &["node"]].concat());
            [fitting, &any_format, &for_node[0], &for_node[1]]
                .map(|conditions| shared.clone_with_options(options(conditions, main_fields)))
        };
        Self {
            language,
            edition,
            for_require: passes(&["browser", "require"], &["browser", "main", "module"]),
            for_import: passes(
                &["browser", "import", "module"],
                &["browser", "module", "main"],
            ),
            files,
        }
    }

    /// The path of the module that the script at `from` asks for. A file has the same path however
    /// it was asked for. `None` is a module that its package leaves empty in a browser.
    pub fn locate(
        &self,
        from: &str,
        request: &str,
        kind: RequestKind,
    ) -> Result<Option<String>, ModuleError> {
        Ok(self.find(from, request, kind)?.map(|found| found.real_path))
    }

    /// Reads the text file at a path from the resource's folder, which it can't leave.
    pub fn read(&self, path: &str) -> Result<String, ModuleError> {
        let request = Request::new(self.place(), path);
        let file = request
            .probe(path, Kind::File)?
            .ok_or_else(|| request.no_file(path))?;
        Ok(self.place().read(&file)?)
    }

    pub(super) fn place(&self) -> &Place {
        &self.files.place
    }

    /// The manifests that have decided what was found so far.
    pub(super) fn manifests(&self) -> BTreeSet<String> {
        let manifests = self.files.manifests.lock();
        manifests.unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn find(
        &self,
        from: &str,
        text: &str,
        kind: RequestKind,
    ) -> Result<Option<Found>, ModuleError> {
        let request = Request::new(self.place(), text);
        if self.language == Language::Lua {
            return lua::find(&request).map(Some);
        }
        let as_in_edition_1 = || edition_1::find(&request, from).map(Some);
        if kind == RequestKind::Require
            && !self.edition.has(Difference::RequireResolvesForBrowser)
            && let Ok(found) = as_in_edition_1()
        {
            return Ok(found);
        }
        match self.as_bundler(&request, from, kind) {
            Some(Ok(None)) => Ok(None),
            Some(Ok(Some(found))) => refuse_unless_loadable(&request, found).map(Some),
            Some(Err(error)) => Err(error),
            // The older search forgives a few malformed packages, and can say what went wrong.
            None => as_in_edition_1().map_err(|error| self.reworded(error, &request, from)),
        }
    }

    fn as_bundler(&self, request: &Request, from: &str, kind: RequestKind) -> Option<Lookup> {
        let (specifier, here) = (request.text.replace('\\', "/"), parent(from));
        if specifier.is_empty()
            || is_absolute(&specifier)
            || specifier.starts_with("file:")
            || components(&join(here, &specifier)).is_err()
        {
            return None;
        }
        let passes = match kind {
            RequestKind::Require => &self.for_require,
            RequestKind::Import => &self.for_import,
        };
        let folder = Path::new(ROOT).join(here);
        passes
            .iter()
            .find_map(|pass| match pass.resolve(&folder, &specifier) {
                Ok(resolved) => Some(
                    request
                        .probe(&relative(resolved.path()).ok()?, Kind::File)
                        .transpose()?
                        .map(Some),
                ),
                Err(ResolveError::Ignored(_)) => Some(Ok(None)),
                Err(_) => None,
            })
    }

    fn reworded(&self, error: ModuleError, request: &Request, from: &str) -> ModuleError {
        match error {
            ModuleError::EsModule { .. } => request
                .not_found("its package.json doesn't lead to a file; install the package again"),
            ModuleError::BuiltIn { request, advice }
                if from.contains("node_modules/")
                    && !self.edition.has(Difference::RequireResolvesForBrowser) =>
            {
                let advice = format!(
                    "{advice}. In edition 2, require loads a package's build for browsers if it has one"
                );
                ModuleError::BuiltIn { request, advice }
            }
            other => other,
        }
    }
}

fn refuse_unless_loadable(request: &Request, found: Found) -> Result<Found, ModuleError> {
    match extension(&found.real_path).as_str() {
        "json" => Ok(found),
        other if JAVASCRIPT_EXTENSIONS.contains(&other) => Ok(found),
        "node" => Err(ModuleError::NativeAddon {
            request: request.text.to_owned(),
        }),
        _ => Err(request.not_found("only JavaScript, TypeScript and JSON files are modules")),
    }
}

fn options(conditions: &[&str], main_fields: &[&str]) -> ResolveOptions {
    let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    let extensions = JAVASCRIPT_EXTENSIONS.into_iter().chain(["json"]);
    // TypeScript names a file by what it would be compiled to.
    let aliases = [[".js", ".ts"], [".mjs", ".mts"], [".cjs", ".cts"]];
    ResolveOptions {
        condition_names: owned(conditions),
        main_fields: owned(main_fields),
        alias_fields: vec![owned(&["browser"])],
        extensions: extensions
            .map(|extension| format!(".{extension}"))
            .collect(),
        extension_alias: aliases
            .map(|pair| (pair[0].to_owned(), owned(&pair)))
            .into(),
        // `Place` follows links itself, and only inside the resource.
        symlinks: false,
        node_path: false,
        ..ResolveOptions::default()
    }
}

fn relative(path: &Path) -> io::Result<String> {
    let inside = path
        .strip_prefix(ROOT)
        .map_err(|_| io::ErrorKind::NotFound)?;
    Ok(inside.to_string_lossy().into_owned())
}

/// The resource's files, as oxc_resolver's file system.
struct Confined(Option<Arc<Files>>);

impl Confined {
    fn find(&self, path: &Path) -> io::Result<(&Files, Found)> {
        let (files, path) = (self.0.as_deref(), relative(path)?);
        let found = files.and_then(|files| Some((files, files.place.find_quickly(&path).ok()?)));
        found.ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl FileSystem for Confined {
    fn new() -> Self {
        Self(None)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let (files, found) = self.find(path)?;
        let text = files.place.read(&found).map_err(io::Error::other)?;
        let mut manifests = files
            .manifests
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        manifests.insert(found.path);
        Ok(text)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let kind = self.find(path)?.1.kind;
        Ok(FileMetadata::new(
            kind == Kind::File,
            kind == Kind::Folder,
            false,
        ))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Err(ResolveError::PathNotSupported(path.to_owned()))
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}
