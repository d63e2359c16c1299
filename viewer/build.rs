//! Installs the page's packages from its lock file, and bundles it, all inside `OUT_DIR`.
//!
//! The page's WebAssembly is taken from `target/web`. A release build compiles it first, unless
//! `WHIPCORD_KEEP_WASM` is set. Other builds leave that to `scripts/build-web`, because it is slow.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;
use std::{env, fs, io};

const RECIPE: [&str; 3] = ["package.json", "package-lock.json", "bundle.js"];
/// The folders that are bundled, from the repository's root.
const SOURCES: [&str; 2] = ["viewer/page/src", "bindings/npm/src"];
/// What the WebAssembly is compiled from.
const WASM_SOURCES: &str = "Cargo.lock Cargo.toml client-sync editor/core editor/wasm entities motion physics protocol resources \
                            retarget scripting studio/edits system viewer/client viewer/core viewer/wasm viewer/page/wasm.js";
const BUNDLE: [&str; 4] = ["index.html", "page.js", "page.css", "build.txt"];
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

fn main() -> io::Result<()> {
    let out = PathBuf::from(
        env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("cargo did not set OUT_DIR"))?,
    );
    RECIPE
        .iter()
        .for_each(|name| watch(Path::new("page").join(name)));
    SOURCES
        .iter()
        .for_each(|folder| watch(Path::new("..").join(folder)));
    let modules = std::path::absolute("../target/web")?;
    let wasm_problem = prepare_wasm(&modules).err().map(|error| error.to_string());
    let usable = wasm_problem.is_none().then_some(&*modules);
    let problem = build(&out.join("work"), &out, usable)
        .err()
        .map(|error| error.to_string());
    if let Some(problem) = &problem {
        println!(
            "cargo::warning=building without the 3D view, which needs Node.js 18 or later and npm: {problem}"
        );
        // A file that never exists has the next build try again, so installing npm is all that it
        // takes.
        watch(out.join("retry"));
        BUNDLE
            .iter()
            .try_for_each(|name| fs::write(out.join(name), ""))?;
        for list in ["files.rs", "editor-files.rs"] {
            fs::write(out.join(list), "&[]")?;
        }
    }
    fs::write(
        out.join("wasm-problem.txt"),
        wasm_problem.unwrap_or_default(),
    )?;
    fs::write(out.join("problem.txt"), problem.unwrap_or_default())
}

fn watch(path: impl AsRef<Path>) {
    println!("cargo::rerun-if-changed={}", path.as_ref().display());
}

/// Succeeds if the folder `modules` holds the WebAssembly to embed.
fn prepare_wasm(modules: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=WHIPCORD_KEEP_WASM");
    let is_release = env::var("PROFILE").is_ok_and(|profile| profile == "release");
    if is_release && env::var_os("WHIPCORD_KEEP_WASM").is_none() {
        WASM_SOURCES
            .split_whitespace()
            .for_each(|source| watch(Path::new("..").join(source)));
        let mut compile = Command::new("node");
        compile.arg("page/wasm.js").env("CARGO_TERM_QUIET", "true");
        return run(&mut compile).inspect_err(|problem| {
            println!(
                "cargo::warning=building without the page for --web: {problem}. scripts/build-web sets it up"
            );
            watch(modules.join("retry"));
        });
    }
    // Cargo would run this script again for a folder that is missing, or newer than this run.
    if !modules.exists() && fs::create_dir_all(modules).is_ok() {
        _ = fs::File::open(modules).and_then(|folder| folder.set_modified(SystemTime::UNIX_EPOCH));
    }
    watch(modules);
    if modules.join("client.wasm").exists() {
        Ok(())
    } else {
        Err(io::Error::other("it has not been compiled"))
    }
}

fn build(root: &Path, out: &Path, modules: Option<&Path>) -> io::Result<()> {
    let (page, work) = (Path::new("page"), &root.join("viewer/page"));
    for folder in SOURCES {
        _ = fs::remove_dir_all(root.join(folder));
        copy_folder(&Path::new("..").join(folder), &root.join(folder))?;
    }
    RECIPE
        .iter()
        .try_for_each(|name| copy_file(&page.join(name), &work.join(name)))?;

    let (lock, installed) = (
        fs::read(page.join("package-lock.json"))?,
        work.join("node_modules/installed.json"),
    );
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        // esbuild's program is an optional package. The short waits keep a build without a network
        // from hanging.
        let flags = "--omit=dev --include=optional --ignore-scripts --no-audit --no-fund --no-update-notifier \
                     --prefer-offline --loglevel=error --fetch-retries=1 --fetch-retry-mintimeout=1000 --fetch-timeout=60000";
        run(Command::new(NPM)
            .arg("ci")
            .args(flags.split_whitespace())
            .current_dir(work))?;
        fs::write(installed, lock)?;
    }
    run(Command::new("node")
        .arg("bundle.js")
        .arg(out)
        .args(modules)
        .current_dir(work))
}

/// Without its permissions, since the source may be read-only and the copy has to be replaced.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::write(to, fs::read(from)?)
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let (from, to) = entry.map(|entry| (entry.path(), to.join(entry.file_name())))?;
        if from.is_dir() {
            copy_folder(&from, &to)
        } else {
            copy_file(&from, &to)
        }
    })
}

fn run(command: &mut Command) -> io::Result<()> {
    let program = command.get_program().display().to_string();
    let output = command
        .stdin(Stdio::null())
        .output()
        .map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::other(format!("{program} was not found")),
            _ => io::Error::other(format!("{program} can't be run: {error}")),
        })?;
    if output.status.success() {
        return Ok(());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<&str> = complaint
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .take(4)
        .collect();
    Err(io::Error::other(format!(
        "{program} failed ({}): {}",
        output.status,
        lines.join("; ")
    )))
}
