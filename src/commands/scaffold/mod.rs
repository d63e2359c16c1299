//! `whipcord new` and `whipcord types`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use include_dir::{Dir, include_dir};
use serde_json::json;
use whipcord_resources::Edition;

use super::findings::shown_path;
use super::ignore_broken_pipe;
use crate::Failure;

pub static RANCH: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/ranch/resources/ranch");

const JS_FILES: [(&str, &str); 3] = [
    ("server.js", include_str!("server.js")),
    ("server.test.js", include_str!("server.test.js")),
    ("jsconfig.json", include_str!("jsconfig.json")),
];
// Everything in the JavaScript is inferred, so it is strict TypeScript too.
const TS_FILES: [(&str, &str); 3] = [
    ("server.ts", include_str!("server.js")),
    ("server.test.ts", include_str!("server.test.js")),
    ("tsconfig.json", include_str!("tsconfig.json")),
];
const LUA_FILES: [(&str, &str); 3] = [
    ("server.lua", include_str!("server.lua")),
    ("server.test.lua", include_str!("server.test.lua")),
    (".luarc.json", include_str!("luarc.json")),
];
const CSHARP_FILES: [(&str, &str); 3] = [
    ("server.cs", include_str!("server.cs")),
    ("server.test.cs", include_str!("server.test.cs")),
    ("Resource.csproj", include_str!("Resource.csproj")),
];
/// Where C#'s SDK goes among the declarations.
const SDK_FOLDER: &str = "Kcds.Sdk";

#[derive(Debug, Args)]
pub struct New {
    /// The folder to make; its name is the resource's
    #[arg(required_unless_present = "template")]
    dir: Option<PathBuf>,
    /// Start from the ranch, a whole game in TypeScript
    #[arg(long, value_name = "ranch", num_args = 0..=1, default_missing_value = "ranch", conflicts_with = "lua")]
    template: Option<PathBuf>,
    /// Write it in Lua, not JavaScript
    #[arg(long)]
    lua: bool,
    /// Write it in TypeScript, not JavaScript
    #[arg(long, conflicts_with = "lua")]
    ts: bool,
    /// Write it in C#, not JavaScript
    #[arg(long, conflicts_with_all = ["lua", "ts", "template"])]
    csharp: bool,
}

#[derive(Debug, Args)]
pub struct Types {
    /// The folder to write them in
    #[arg(long, value_name = "DIR", default_value = "types")]
    out: PathBuf,
    /// Write the project of C#'s SDK instead, in a folder Kcds.Sdk there
    #[arg(long)]
    csharp: bool,
}

fn write(dir: &Path, name: &str, text: &str) -> Result<(), Failure> {
    let written = std::fs::create_dir_all(dir.join(name).parent().unwrap_or(dir))
        .and_then(|()| std::fs::write(dir.join(name), text));
    written.map_err(|error| {
        Failure::Work(format!(
            "can't write {}: {error}",
            shown_path(&dir.join(name))
        ))
    })
}

fn write_sdk(types: &Path) -> Result<(), Failure> {
    let files = whipcord_scripting::csharp_sdk();
    files
        .iter()
        .try_for_each(|(name, text)| write(&types.join(SDK_FOLDER), name, text))
}

/// Lets a C# resource run if it is a server by itself. In another server it returns what the owner has to do.
fn trust(dir: &Path, folder: &Path, name: &str) -> Result<String, Failure> {
    let trust = json!([name]);
    if folder
        .ancestors()
        .skip(1)
        .any(|above| above.ends_with("resources"))
    {
        return Ok(format!(
            " C# can reach this machine's files and network, so add \"trust\": {trust} to server.json."
        ));
    }
    write(dir, "server.json", &format!("{{ \"trust\": {trust} }}\n")).map(|()| String::new())
}

pub fn types(Types { out, csharp }: &Types) -> Result<(), Failure> {
    if *csharp {
        write_sdk(out)?;
        return ignore_broken_pipe(writeln!(
            io::stdout(),
            "wrote to {}: {SDK_FOLDER}",
            shown_path(out)
        ));
    }
    let files = whipcord_scripting::generated_files();
    files
        .iter()
        .try_for_each(|(name, text)| write(out, name, text))?;
    let names: Vec<_> = files.iter().map(|(name, _)| name.as_str()).collect();
    ignore_broken_pipe(writeln!(
        io::stdout(),
        "wrote to {}: {}",
        shown_path(out),
        names.join(", ")
    ))
}

/// Returns the `kcds` section of its manifest.
fn write_ranch(dir: &Path) -> Result<serde_json::Value, Failure> {
    write(dir, "tsconfig.json", include_str!("tsconfig.json"))?;
    write(
        &dir.join("client"),
        "tsconfig.json",
        include_str!("client.tsconfig.json"),
    )?;
    RANCH.extract(dir)?;
    let manifest = std::fs::read(dir.join("package.json"))?;
    let mut manifest: serde_json::Value =
        serde_json::from_slice(&manifest).map_err(io::Error::from)?;
    Ok(manifest["kcds"].take())
}

pub fn new(arguments: &New) -> Result<(), Failure> {
    let dir = match (&arguments.dir, &arguments.template) {
        (Some(_), Some(template)) if template != Path::new("ranch") => {
            return Err(Failure::Usage(format!(
                "there is no template named {}; the only one is ranch",
                shown_path(template)
            )));
        }
        // In `new --template DIR`, the folder is taken for the flag's value.
        (dir, template) => dir.as_ref().or(template.as_ref()).expect("one is required"),
    };
    let is_in_the_way =
        |entry: io::Result<std::fs::DirEntry>| entry.is_ok_and(|entry| entry.file_name() != ".git");
    if dir.is_file()
        || dir
            .read_dir()
            .is_ok_and(|mut entries| entries.any(is_in_the_way))
    {
        return Err(Failure::Work(format!(
            "{} exists and is not an empty folder; choose another name",
            shown_path(dir)
        )));
    }
    let folder = dunce::canonicalize(dir).or_else(|_| std::path::absolute(dir))?;
    let name = folder
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .replace(char::is_control, "");
    let name = name[..name.floor_char_boundary(200)].trim();
    if name.is_empty() {
        return Err(Failure::Usage(
            "the folder needs a name, like my_whip".into(),
        ));
    }
    let mut manifest =
        json!({ "$schema": "./types/manifest.schema.json", "name": name, "version": "0.1.0" });
    let language = if arguments.lua { "lua" } else { "ts" };
    let mut advice = String::new();
    let mut wanted = vec![
        format!("server.d.{language}"),
        format!("test.d.{language}"),
        "manifest.schema.json".into(),
    ];
    if arguments.csharp {
        wanted.retain(|name| name.ends_with(".json"));
        write_sdk(&dir.join("types"))?;
        advice = trust(dir, &folder, name)?;
    }
    manifest["kcds"] = if arguments.template.is_some() {
        wanted.push("client.d.ts".into());
        write_ranch(dir)?
    } else {
        let files = match (arguments.lua, arguments.ts) {
            _ if arguments.csharp => CSHARP_FILES,
            (true, _) => LUA_FILES,
            (_, true) => TS_FILES,
            _ => JS_FILES,
        };
        files
            .iter()
            .try_for_each(|(name, text)| write(dir, name, text))?;
        json!({ "edition": Edition::Two, "serverScripts": [files[0].0] })
    };
    write(dir, "package.json", &format!("{manifest:#}\n"))?;
    for (name, text) in whipcord_scripting::generated_files()
        .iter()
        .filter(|(name, _)| wanted.contains(name))
    {
        write(&dir.join("types"), name, text)?;
    }
    let next = "\n  whipcord check\n  whipcord test\n  whipcord serve --watch --open";
    ignore_broken_pipe(writeln!(
        io::stdout(),
        "Made the resource {name} in {}.{advice} In that folder, try:{next}",
        shown_path(dir)
    ))
}
