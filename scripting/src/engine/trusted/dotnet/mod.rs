//! Compiles a resource's C#, and starts .NET.

mod diagnostics;
mod toolchain;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use whipcord_resources::{LoadedResource, Script};
use whipcord_scripting_values::Result;

use self::toolchain::{Profile, Toolchain};
use super::cache::Cached;
use super::process::Launch;
use crate::declarations::csharp_sdk;
use crate::host::Host;

const SDK: &str = "Kcds.Sdk.dll";
/// What a build of the SDK's project gives it, and so what every library asks for.
const SDK_VERSION: &str = r#"[assembly: System.Reflection.AssemblyVersion("1.0.0.0")]"#;
const COMPILED: &str = "Resource.dll";
/// What the compiler said, if it failed. A failure is cached too.
const ERRORS: &str = "errors.txt";
/// Stands for the resource's folder in the compiler's messages and in stack traces.
const FOLDER: &str = "/_/";
/// With a smaller heap, .NET itself doesn't start.
const LEAST_HEAP: usize = 32 << 20;
const RUNTIME_CONFIG: &str = r#"{ "runtimeOptions": {
  "framework": { "name": "Microsoft.NETCore.App", "version": "10.0.0" }, "rollForward": "Major",
  "configProperties": { "System.Globalization.Invariant": true, "System.Globalization.PredefinedCulturesOnly": false, "System.GC.Concurrent": false }
} }"#;

static SDK_FILES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    csharp_sdk()
        .into_iter()
        .filter(|(path, _)| path.ends_with(".cs"))
        .collect()
});

/// A resource's C#, and where it is compiled to.
struct Build {
    toolchain: Toolchain,
    sources: Vec<Script>,
    libraries: Vec<PathBuf>,
    sdk: Cached,
    own: Cached,
}

impl Build {
    fn of(resource: &LoadedResource) -> Result<Self> {
        let toolchain = Toolchain::find()?;
        let sdk = Cached::of(SDK_FILES.iter().map(|(_, text)| &**text).chain([
            &*toolchain.name(),
            RUNTIME_CONFIG,
            SDK_VERSION,
        ]))?;
        let scripts = || resource.server.iter().flat_map(|all| &all.files);
        let inputs = scripts().flat_map(|script| [&*script.path, &*script.source]);
        let own = Cached::of(inputs.chain([&*sdk.0.to_string_lossy()]))?;
        let (libraries, sources): (Vec<_>, Vec<_>) = scripts()
            .cloned()
            .partition(|script| script.path.to_lowercase().ends_with(".dll"));
        // The server's own SDK stands in for the copy that a build puts beside a library.
        let libraries = libraries
            .iter()
            .map(|script| resource.dir.join(&script.path))
            .filter(|path| !path.ends_with(SDK));
        let libraries = libraries
            .map(|path| std::path::absolute(&path).unwrap_or(path))
            .collect();
        Ok(Self {
            toolchain,
            sources,
            libraries,
            sdk,
            own,
        })
    }

    /// Returns the compiler's errors. It calls `while_waiting` often.
    fn compile(&self, while_waiting: &dyn Fn()) -> Result<String> {
        let sdk = self.sdk.make(|folder| {
            let sources = SDK_FILES
                .iter()
                .map(|(_, text)| text.clone())
                .chain([SDK_VERSION.into()]);
            let options = ["-target:exe", "-nullable:enable", &format!("-out:{SDK}")];
            let errors = self.toolchain.compile(
                folder,
                sources,
                &options,
                &[],
                Profile::Record,
                while_waiting,
            )?;
            errors.map_or(Ok(()), |errors| {
                Err(std::io::Error::other(format!(
                    "the SDK doesn't compile: {errors}"
                )))
            })?;
            fs::write(folder.join("Kcds.Sdk.runtimeconfig.json"), RUNTIME_CONFIG)
        })?;
        let own = self.own.make(|folder| {
            if self.sources.is_empty() {
                return Ok(());
            }
            let usings = SDK_FILES
                .iter()
                .filter(|(path, _)| path == "Usings.cs")
                .map(|(_, text)| text.clone());
            let placed = |script: &Script| {
                format!(
                    "#line 1 \"{FOLDER}{}\"\n{}",
                    script.path.replace(['"', '\n'], "_"),
                    script.source
                )
            };
            let options = [
                "-target:library",
                "-nullable:annotations",
                "-unsafe",
                "-debug:embedded",
                &format!("-out:{COMPILED}"),
            ];
            let references = [&self.libraries[..], &[sdk.join(SDK)]].concat();
            let errors = self.toolchain.compile(
                folder,
                self.sources.iter().map(placed).chain(usings),
                &options,
                &references,
                Profile::In(sdk),
                while_waiting,
            )?;
            errors.map_or(Ok(()), |errors| fs::write(folder.join(ERRORS), errors))
        })?;
        Ok(fs::read_to_string(own.join(ERRORS)).unwrap_or_default())
    }
}

/// Returns the work that fills the cache for a resource, unless there is none to do.
pub(in crate::engine) fn compile_ahead(
    resource: &LoadedResource,
) -> Option<Box<dyn FnOnce() + Send>> {
    let build = Build::of(resource)
        .ok()
        .filter(|build| !(build.sdk.0.exists() && build.own.0.exists()))?;
    // If it fails, the start tries again and reports the cause.
    Some(Box::new(move || drop(build.compile(&|| {}))))
}

/// Gives the errors in one of a resource's files. The first file also gets those that have no place.
pub(super) fn check(host: &Host, resource: &LoadedResource, script: &Script) -> Result<()> {
    let is_first = resource
        .server
        .iter()
        .flat_map(|all| all.files.first())
        .any(|first| first.path == script.path);
    match Build::of(resource).and_then(|build| build.compile(&|| host.keep_alive())) {
        Ok(errors) => diagnostics::as_error(&errors, |path| {
            path.map_or(is_first, |path| path == script.path)
        }),
        Err(error) if is_first => Err(error),
        Err(_) => Ok(()),
    }
}

pub(super) fn launch(host: &Host, resource: &LoadedResource) -> Result<Launch> {
    let build = Build::of(resource)?;
    diagnostics::as_error(&build.compile(&|| host.keep_alive())?, |_| true)?;
    let compiled = Some(build.own.0.join(COMPILED)).filter(|path| Path::exists(path));
    let mut command = build.toolchain.command(&build.sdk.0.join(SDK));
    command.args(&build.libraries).args(compiled);
    command.env(
        "DOTNET_GCHeapHardLimit",
        format!("{:x}", host.memory_limit().max(LEAST_HEAP)),
    );
    Ok(Launch {
        command,
        has_doorbell: false,
    })
}
