//! The server's console on standard input, with history and editing on a terminal.

use std::io::{self, BufRead, IsTerminal, Read};

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use whipcord_server::Console;

use crate::log_output;

const MAX_LINE_BYTES: u64 = 64 << 10;

/// Passes lines to the console until the input ends, which doesn't stop the server.
pub fn read_console(console: Console) -> io::Result<()> {
    // Reading from a terminal in the background would suspend the server.
    if io::stdin().is_terminal() && !modes::is_in_foreground() {
        return Ok(());
    }
    let is_interactive = io::stdin().is_terminal() && io::stdout().is_terminal();
    let read = move || match is_interactive.then(DefaultEditor::new) {
        Some(Ok(editor)) => edit_lines(editor, &console),
        _ => {
            let (mut input, mut line) = (io::stdin().lock(), Vec::new());
            while input
                .by_ref()
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)
                .is_ok_and(|bytes| bytes > 0)
            {
                console.enter(&String::from_utf8_lossy(&std::mem::take(&mut line)));
            }
        }
    };
    std::thread::Builder::new()
        .name("console".into())
        .spawn(read)
        .map(drop)
}

fn edit_lines(mut editor: DefaultEditor, console: &Console) {
    modes::save();
    log_output::print_above(
        editor
            .create_external_printer()
            .ok()
            .map(|printer| Box::new(printer) as _),
    );
    loop {
        let line = match editor.readline("> ") {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => "quit".into(),
            Err(_) => break,
        };
        _ = editor.add_history_entry(&line);
        console.enter(&line);
        if line.trim() == "quit" {
            break;
        }
    }
    // This frees the log, if it is waiting for the editor to take a line.
    drop(editor);
    log_output::print_above(None);
}

/// Undoes the editor's raw mode, for an exit while it is still waiting for a line.
pub fn restore() {
    modes::restore();
}

#[cfg(unix)]
mod modes {
    use std::io::{self, Write};
    use std::sync::OnceLock;

    use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetpgrp, tcsetattr};

    static SAVED: OnceLock<Termios> = OnceLock::new();

    pub fn is_in_foreground() -> bool {
        tcgetpgrp(io::stdin()).is_ok_and(|group| group == rustix::process::getpgrp())
    }

    pub fn save() {
        _ = tcgetattr(io::stdin()).map(|modes| SAVED.set(modes));
    }

    pub fn restore() {
        if let Some(modes) = SAVED.get() {
            _ = tcsetattr(io::stdin(), OptionalActions::Now, modes);
            // Ends bracketed paste, and clears the prompt.
            crate::log_output::write_at_exit(|| {
                io::stdout().write_all(b"\x1b[?2004l\r\x1b[K")?;
                io::stdout().flush()
            });
        }
    }
}

#[cfg(not(unix))]
mod modes {
    pub fn is_in_foreground() -> bool {
        true
    }

    pub fn save() {}

    pub fn restore() {}
}
