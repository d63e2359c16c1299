//! `kcds.core.Runtime`.

use whipcord_scripting_boundary::Side;

use super::table::{Call, Group, api};
use crate::handle::Handle;

pub(super) fn object() -> Group {
    let doc = "Where this script runs, which a script for both sides needs to know.";
    Group::object("kcds.core.Runtime", "RuntimeInfo", doc, |_| {
        Handle::carrying("RuntimeInfo", ())
    })
}

pub(super) struct RuntimeInfo;

/// The properties of `kcds.core.Runtime`.
#[api(unnamed_class = "RuntimeInfo")]
impl RuntimeInfo {
    /// Whether this script runs on the server. A test does.
    #[getter]
    fn is_server(call: &Call) -> bool {
        call.host.mode.side == Side::Server
    }

    /// Whether this script runs on a client.
    #[getter]
    fn is_client(call: &Call) -> bool {
        call.host.mode.side == Side::Client
    }

    /// The release of Whipcord that the server runs, such as `'1.2.3'`.
    #[getter]
    fn server_version(call: &Call) -> String {
        let joined = call.host.client.server_version();
        joined.unwrap_or_else(|| env!("CARGO_PKG_VERSION").into())
    }
}
