//! Finds .NET's SDK, and runs its compiler directly, which is much quicker than a build of a project.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use whipcord_scripting_values::{Result, ScriptError};
use whipcord_system::ProcessGroup;

const LEAST_VERSION: u32 = 10;
const MISSING: &str = "it needs the SDK of .NET 10, which is not in DOTNET_ROOT, on the PATH or in ~/.dotnet. Install it from \
    dotnet.microsoft.com, or conda-forge's dotnet-sdk and dotnet-runtime";
const LONGEST_COMPILE: Duration = Duration::from_secs(120);

const PROFILE: &str = "DOTNET_MultiCoreJitProfile";

/// A list of the methods that the compiler needs. With one, .NET prepares them on another core, which
/// saves a third of the time.
pub(super) enum Profile<'a> {
    Record,
    /// The folder of the compilation that recorded it.
    In(&'a Path),
}

pub(super) struct Toolchain {
    program: PathBuf,
    compiler: PathBuf,
    /// The folder of the assemblies that code is compiled against.
    references: PathBuf,
}

/// The subfolder that is named for the highest version, if that is recent enough.
fn newest(folder: &Path) -> Option<PathBuf> {
    let version = |path: &PathBuf| -> Vec<u32> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.trim_start_matches("net")
            .split(['.', '-'])
            .map_while(|part| part.parse().ok())
            .collect()
    };
    let folders = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
    folders
        .max_by_key(version)
        .filter(|path| version(path).first() >= Some(&LEAST_VERSION))
}

impl Toolchain {
    pub(super) fn find() -> Result<Self> {
        let on_path = which::which("dotnet")
            .ok()
            .and_then(|program| Some(dunce::canonicalize(program).ok()?.parent()?.to_owned()));
        let roots = [
            std::env::var_os("DOTNET_ROOT").and_then(|root| std::path::absolute(root).ok()),
            on_path.clone(),
            // Homebrew's program is a script beside this folder.
            on_path.map(|folder| folder.with_file_name("libexec")),
            std::env::home_dir().map(|home| home.join(".dotnet")),
        ];
        let at = |root: PathBuf| {
            Some(Self {
                compiler: newest(&root.join("sdk"))?.join("Roslyn/bincore/csc.dll"),
                references: newest(
                    &newest(&root.join("packs/Microsoft.NETCore.App.Ref"))?.join("ref"),
                )?,
                program: root
                    .join("dotnet")
                    .with_extension(std::env::consts::EXE_EXTENSION),
            })
        };
        roots
            .into_iter()
            .flatten()
            .find_map(at)
            .ok_or_else(|| ScriptError::plain(MISSING))
    }

    /// It changes with the SDK's version.
    pub(super) fn name(&self) -> String {
        format!("{:?}", [&self.compiler, &self.references])
    }

    pub(super) fn command(&self, assembly: &Path) -> Command {
        let mut command = Command::new(&self.program);
        // A process that is killed would leave its debugging pipes behind.
        command.arg(assembly).env("DOTNET_EnableDiagnostics", "0");
        command
    }

    /// Compiles in a folder, and returns the compiler's errors if there are any.
    pub(super) fn compile(
        &self,
        folder: &Path,
        sources: impl Iterator<Item = String>,
        options: &[&str],
        references: &[PathBuf],
        profile: Profile,
        while_waiting: &dyn Fn(),
    ) -> io::Result<Option<String>> {
        let (mut command, scratch) = (self.command(&self.compiler), tempfile::tempdir_in(folder)?);
        command
            .args([
                "-nologo",
                "-noconfig",
                "-optimize+",
                "-warn:0",
                "-utf8output",
            ])
            .args(options);
        // With their full paths, these could exceed the length of a command line on Windows.
        command.arg(format!("-lib:\"{}\"", self.references.display()));
        let standard = self
            .references
            .read_dir()?
            .flatten()
            .map(|entry| PathBuf::from(entry.file_name()));
        for path in standard
            .filter(|path| path.extension() == Some("dll".as_ref()))
            .chain(references.iter().cloned())
        {
            // The quotes keep a comma in a path from parting it.
            command.arg(format!("-r:\"{}\"", path.display()));
        }
        for (index, source) in sources.enumerate() {
            let name = Path::new(scratch.path().file_name().unwrap_or_default())
                .join(format!("{index}.cs"));
            fs::write(folder.join(&name), source)?;
            command.arg(name);
        }
        let log = scratch.path().join("log");
        let output = File::create(&log)?;
        command
            .current_dir(folder)
            .stdin(Stdio::null())
            .stderr(output.try_clone()?)
            .stdout(output);
        command.envs([
            ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"),
            ("DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY", "0"),
            ("DOTNET_gcServer", "0"),
            ("DOTNET_TieredPGO", "0"),
        ]);

        match profile {
            Profile::Record => command.env(PROFILE, folder.join("compiler")),
            Profile::In(other) => command
                .env(PROFILE, other.join("compiler"))
                .env("DOTNET_MultiCoreJitNoProfileGather", "1"),
        };

        let (mut group, began) = (ProcessGroup::new()?, Instant::now());
        let mut compiler = group.spawn(&mut command)?;
        while compiler.try_wait()?.is_none() {
            if began.elapsed() > LONGEST_COMPILE {
                group.kill();
            }
            while_waiting();
            std::thread::sleep(Duration::from_millis(5));
        }
        let (status, said) = (compiler.wait()?, fs::read_to_string(log)?);
        match status.code() {
            Some(0) => Ok(None),
            Some(1) if said.contains("error CS") => Ok(Some(said)),
            _ => Err(io::Error::other(format!(
                "the C# compiler failed after {} s ({status}): {}",
                began.elapsed().as_secs(),
                said.trim()
            ))),
        }
    }
}
