//! `whipcord studio open`.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::Duration;

use clap::Args;
use whipcord_editor::{Editor, Trial};
use whipcord_resources::ServerFolder;
use whipcord_server::{Console, Server};

use crate::Failure;
use crate::commands::play::{PageArguments, print};
use crate::commands::{interrupt_flag, links, serve};

#[derive(Debug, Args)]
pub struct Open {
    /// The project's folder. It is made if it isn't there
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    page: PageArguments,
}

pub fn open(arguments: &Open) -> Result<(), Failure> {
    let editor = Editor::open(
        &arguments.dir,
        arguments.page.page_port.unwrap_or(0),
        start_trial,
    )?;
    let (_signals, interrupted) = interrupt_flag()?;
    print("Every change is saved at once. Ctrl+C ends the editor.");
    arguments.page.announce(editor.url(), print);
    while !interrupted.load(Relaxed) {
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

/// A server in this process, so that it can't outlive the editor.
struct Running(Console, Option<JoinHandle<()>>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.enter("quit");
        _ = self.1.take().map(JoinHandle::join);
    }
}

fn start_trial(dir: &Path) -> Result<Trial, String> {
    let (dir, (report, started)) = (dir.to_owned(), mpsc::channel());
    let run = move || {
        let on_started = |console, port| _ = report.send(Ok((console, port)));
        if let Err(error) = run_server(&dir, on_started) {
            _ = report.send(Err(format!("the server did not start: {error}")));
        }
    };
    let thread = std::thread::Builder::new().name("trial".into()).spawn(run);
    let thread = thread.map_err(|cause| cause.to_string())?;
    let (console, port) = started.recv().map_err(|_| "the server did not start")??;
    Ok(Trial {
        url: format!("http://127.0.0.1:{port}/?name=Player"),
        server: Box::new(Running(console, Some(thread))),
    })
}

fn run_server(
    dir: &Path,
    on_started: impl FnOnce(Console, u16),
) -> Result<(), Box<dyn std::error::Error>> {
    let overrides = [("bind", "127.0.0.1"), ("port", "0"), ("web", "true")];
    let folder = ServerFolder::open(
        dir,
        &overrides.map(|(name, value)| (name.into(), value.into())),
    )?;
    tokio::runtime::Runtime::new()?.block_on(async {
        let mut server = Server::bind(folder)?;
        server.set_web_page(links::built_in_page()?);
        let port = server
            .web_address()
            .ok_or("it has no page")?
            .listening
            .port();
        let console = server.console();
        Ok(server
            .run(serve::launcher()?, false, || on_started(console, port))
            .await?)
    })
}
