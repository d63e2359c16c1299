//! Serves the page, and opens it in the user's browser.

use clap::Args;
use whipcord_viewer::Bridge;

use crate::Failure;

#[derive(Clone, Copy, Debug, Args)]
pub struct PageArguments {
    /// The page's port on this machine [default: a free one]
    #[arg(long, value_name = "N")]
    pub page_port: Option<u16>,
    /// Only print the page's address, without opening a browser
    #[arg(long)]
    pub no_open: bool,
}

impl PageArguments {
    pub fn open_bridge(self) -> Result<Bridge, Failure> {
        whipcord_viewer::check_page()?;
        Ok(Bridge::open(self.page_port.unwrap_or(0))?)
    }

    /// Prints the page's address, and opens it in a browser unless `--no-open` was given.
    pub fn announce(self, url: &str, say: fn(&str)) {
        say(&format!("page at {url}"));
        let url = url.to_owned();
        let open = move || {
            if !has_desktop() || webbrowser::open(&url).is_err() {
                say("there is no browser to start here: open that address in one yourself");
            }
        };
        if !self.no_open {
            // Some browsers don't return until they are closed.
            _ = std::thread::Builder::new()
                .name("browser".into())
                .spawn(open);
        }
    }
}

/// Whether there is a graphical desktop. Without one, a text browser would start and take over the terminal.
fn has_desktop() -> bool {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "WSL_DISTRO_NAME"]
            .iter()
            .any(is_set)
}
