//! Programs in C and C#, built against the library as their authors would.

use std::path::{Path, PathBuf};
use std::process::Command;

use glam::DVec3;

use crate::support::{Served, eventually};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Cargo puts the libraries beside this program.
fn libraries() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().into()
}

#[track_caller]
fn output_of(command: &mut Command) -> String {
    let output = command.current_dir(ROOT).output().unwrap();
    let [said, complained] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(
        output.status.success() && complained.is_empty(),
        "{command:?}: {}\n{said}{complained}",
        output.status
    );
    said
}

fn serve() -> Served {
    let manifest = r#"{ "name": "whip_crack", "kcds": { "edition": 2, "serverScripts": ["server.js", "yard.js"] } }"#;
    let files = [
        ("package.json", manifest),
        (
            "server.js",
            include_str!("../../../examples/showcase/resources/whip_crack/server.js"),
        ),
        (
            "track.js",
            include_str!("../../../examples/showcase/resources/whip_crack/track.js"),
        ),
        ("yard.js", include_str!("yard.js")),
        ("stream/notes.json", &format!("{:?}", "x".repeat(69_998))),
    ];
    Served::files(
        &files.map(|(name, text)| (format!("resources/whip_crack/{name}"), text)),
        &[],
    )
}

fn assert_prints_the_tip(mut watch: Command) {
    let served = serve();
    let mut client = served.client("Rust");
    // The animation fades in for a moment before it stands still.
    let mut tip = || {
        std::thread::sleep(std::time::Duration::from_millis(200));
        client.update().npcs().first()?.lash.last().copied()
    };
    let wanted = eventually("a still lash", || {
        tip().filter(|before| tip() == Some(*before))
    });
    // It is held out in the middle of its crack, away from where its holder stands.
    assert!(
        wanted.z > 0.3 && wanted.truncate().distance([3.0, 4.0].into()) > 1.0,
        "{wanted}"
    );
    watch
        .args([&served.address, "3"])
        .env("WHIPCORD_HOME", served.home.path())
        .env("LD_LIBRARY_PATH", libraries());
    let said = output_of(&mut watch);
    let tip = said
        .lines()
        .last()
        .unwrap()
        .strip_prefix("Zoë's lash ends at ")
        .unwrap();
    let tip = DVec3::from_slice(
        &tip.split(' ')
            .map(|part| part.parse().unwrap())
            .collect::<Vec<_>>(),
    );
    assert!(tip.distance(wanted) < 0.001, "{tip} is not {wanted}");
}

#[test]
fn the_c_example_prints_the_tip_with_either_library_and_is_clean_under_address_sanitizer() {
    const SOURCE: &str = "bindings/c/examples/watch.c";
    assert!(
        std::fs::read_to_string(Path::new(ROOT).join(SOURCE))
            .unwrap()
            .lines()
            .count()
            < 100
    );
    let folder = tempfile::tempdir().unwrap();
    for library in ["-lwhipcord_client", "-l:libwhipcord_client.a"] {
        let program = folder.path().join("watch");
        let mut compile = Command::new("cc");
        compile.args([
            "-std=c11",
            "-Wall",
            "-Wextra",
            "-Wpedantic",
            "-Werror",
            "-fsanitize=address,undefined",
            "-Ibindings/c/include",
            SOURCE,
        ]);
        output_of(
            compile
                .arg("-L")
                .arg(libraries())
                .args([library, "-lm", "-Wl,--gc-sections,-S", "-o"])
                .arg(&program),
        );
        assert_prints_the_tip(Command::new(program));
    }
}

#[test]
fn the_header_is_also_cpp() {
    let arguments = [
        "-std=c++11",
        "-Wall",
        "-Wextra",
        "-Wpedantic",
        "-Werror",
        "-fsyntax-only",
        "-xc++",
        "bindings/c/include/whipcord.h",
    ];
    assert_eq!(output_of(Command::new("c++").args(arguments)), "");
}

/// Builds a project in `folder`, and returns the command that runs it.
fn dotnet_program(project: &str, folder: &Path) -> Command {
    let dotnet = std::env::var_os("DOTNET_ROOT")
        .map_or("dotnet".into(), |root| Path::new(&root).join("dotnet"));
    output_of(
        Command::new(&dotnet)
            .args([
                "build",
                project,
                "--disable-build-servers",
                "-warnaserror",
                "--artifacts-path",
            ])
            .arg(folder),
    );
    let (name, mut program) = (
        Path::new(project).file_stem().unwrap().to_str().unwrap(),
        Command::new(dotnet),
    );
    program.arg(folder.join(format!("bin/{name}/debug/{name}.dll")));
    program
}

#[test]
#[ignore = "needs .NET"]
fn the_csharp_example_prints_the_tip() {
    let folder = tempfile::tempdir().unwrap();
    assert_prints_the_tip(dotnet_program(
        "bindings/csharp/Samples~/Watch/Watch.csproj",
        folder.path(),
    ));
}

#[test]
#[ignore = "needs .NET"]
fn the_csharp_binding_makes_every_call_and_allocates_nothing_in_a_steady_frame() {
    let (folder, served) = (tempfile::tempdir().unwrap(), serve());
    let mut program = dotnet_program("tests/whipcord/engines/Tour.csproj", folder.path());
    let said = output_of(
        program
            .arg(&served.address)
            .arg(served.home.path())
            .env("LD_LIBRARY_PATH", libraries()),
    );
    let wanted = [
        "Zoë is an NPC: True, at 3.0000 0.0000 4.0000, with a Whip",
        "shape:box at 1.0000 3.0000 2.0000, painted 102030",
        "Menu at Right: red, blue",
        "chose 1",
        "Žofie said ü",
        "echo [1]",
        "stream/notes.json has 70000 of 70000 bytes",
        "no model: True, no file: True, no menu: True, moved: True",
        "InvalidArgument: velocity is not finite",
        "InvalidArgument: a text can't contain the character U+0000",
        "100 frames allocated 0 bytes",
        "InvalidHandle",
    ];
    assert_eq!(said.lines().collect::<Vec<_>>(), wanted);
}
