//! Installs the page's packages from its lock file, and bundles it, all inside `OUT_DIR`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

const RECIPE: [&str; 3] = ["package.json", "package-lock.json", "bundle.js"];
const BUNDLE: [&str; 3] = ["index.html", "page.js", "page.css"];
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

fn main() -> io::Result<()> {
    let out = PathBuf::from(
        env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("cargo did not set OUT_DIR"))?,
    );
    RECIPE
        .iter()
        .chain(&["src"])
        .for_each(|name| println!("cargo::rerun-if-changed=page/{name}"));
    let problem = build(&out.join("work"), &out)
        .err()
        .map(|error| error.to_string());
    if let Some(problem) = &problem {
        println!(
            "cargo::warning=building without the 3D view, which needs Node.js 18 or later and npm: {problem}"
        );
        // A file that never exists has the next build try again, so installing npm is all that it
        // takes.
        println!("cargo::rerun-if-changed={}", out.join("retry").display());
        BUNDLE
            .iter()
            .try_for_each(|name| fs::write(out.join(name), ""))?;
    }
    fs::write(out.join("problem.txt"), problem.unwrap_or_default())
}

fn build(work: &Path, out: &Path) -> io::Result<()> {
    let page = Path::new("page");
    _ = fs::remove_dir_all(work.join("src"));
    copy_folder(&page.join("src"), &work.join("src"))?;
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
