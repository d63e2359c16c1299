//! Joining and leaving, and errors.

use std::ffi::c_char;

use whipcord_client_sync::{ConnectOptions, Reconnect};

use crate::Status;
use crate::axes::Axes;
use crate::boundary::{self, Error, Result, guard, optional_text, output, text};
use crate::connection::Connection;
use crate::handles::CLIENTS;

/// The version of the types and functions in this header.
pub const API_VERSION: u32 = 1;

/// Which server to join, and how. Only the first three fields are needed, so start from all zeros.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// `WHIPCORD_API_VERSION`.
    pub version: u32,
    /// `HOST` or `HOST:PORT`. The default port is 7777.
    pub address: *const c_char,
    /// The player's name, of 1 to 32 characters.
    pub nickname: *const c_char,
    /// The server's password.
    pub password: *const c_char,
    /// A token that the server's `playerConnecting` handlers can check.
    pub join_token: *const c_char,
    /// The fingerprint that the server must have, in place of the one that it had the first time.
    pub server_key: *const c_char,
    /// The folder for the client's key and cache. The default is `WHIPCORD_HOME`, or else the user's data folder.
    pub home: *const c_char,
    /// The name of another key in that folder, to join as another player.
    pub profile: *const c_char,
    /// The path of the `whipcord` program, which then runs the server's client scripts. Without it, none run.
    pub script_program: *const c_char,
    /// A `WhipcordConvention`.
    pub convention: u32,
    /// Whether to try again for 5 minutes after losing the connection.
    pub reconnects: bool,
}

/// Starts to join a server, and sets `*client` to a new handle. It doesn't wait: the frames' events tell how it goes.
///
/// # Safety
/// `options` is null or readable, each of its texts is null or ends with a zero byte, and `client` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn whipcord_connect(options: *const Options, client: *mut u64) -> Status {
    guard(|| {
        // SAFETY: the caller promises it.
        let (client, connection) = unsafe { (output(client, "client", 0)?, connect(options)?) };
        *client = CLIENTS.add(connection);
        Ok(())
    })
}

unsafe fn connect(options: *const Options) -> Result<Connection> {
    // SAFETY: as for `whipcord_connect`. The version comes first in every version, and is checked before the rest is read.
    unsafe {
        let version = *options
            .cast::<u32>()
            .as_ref()
            .ok_or_else(|| Error::null("options"))?;
        if version != API_VERSION {
            return Err(Error::invalid(format!(
                "options.version is {version}, and this library knows only {API_VERSION}: set it to WHIPCORD_API_VERSION"
            )));
        }
        let given = &*options;
        let owned = |pointer, name| optional_text(pointer, name).map(|text| text.map(String::from));
        let mut options = ConnectOptions::new(
            text(given.address, "address")?,
            text(given.nickname, "nickname")?,
        );
        options.password = owned(given.password, "password")?;
        options.join_token = owned(given.join_token, "join_token")?;
        options.server_key = owned(given.server_key, "server_key")?;
        options.home = owned(given.home, "home")?.map(Into::into);
        options.profile = owned(given.profile, "profile")?;
        options.reconnect = given.reconnects.then(Reconnect::default);
        options.watch_for_silence = true;
        let script_program = owned(given.script_program, "script_program")?.map(Into::into);
        Connection::start(&options, Axes::new(given.convention)?, script_program)
    }
}

/// Leaves the server or stops joining it, and frees the client. It waits a moment for the goodbye to go out.
#[unsafe(no_mangle)]
pub extern "C" fn whipcord_close(client: u64) -> Status {
    guard(|| CLIENTS.remove(client))
}

/// Says why this thread's last failed call failed. The text is valid until the next one fails, and is never null.
#[unsafe(no_mangle)]
pub extern "C" fn whipcord_last_error() -> *const c_char {
    boundary::last_error()
}
