//! The C API, called as C would call it.
#![allow(
    unsafe_code,
    clippy::undocumented_unsafe_blocks,
    dead_code,
    reason = "every pointer here is the library's, or a C string's"
)]

use std::ffi::{CStr, CString};
use std::ptr::null;

use whipcord_client::*;

use crate::support::{Served, eventually};

pub fn items<'a, T>(array: Array<T>) -> &'a [T] {
    if array.count == 0 {
        &[]
    } else {
        unsafe { std::slice::from_raw_parts(array.items, array.count) }
    }
}

pub fn text(text: Utf8) -> String {
    let bytes = unsafe { std::slice::from_raw_parts(text.bytes.cast::<u8>(), text.length + 1) };
    String::from_utf8(bytes.strip_suffix(&[0]).unwrap().into()).unwrap()
}

pub fn last_error() -> String {
    unsafe { CStr::from_ptr(whipcord_last_error()) }
        .to_str()
        .unwrap()
        .into()
}

#[track_caller]
pub fn ok(status: Status) {
    assert_eq!(status, Status::Ok, "{}", last_error());
}

#[track_caller]
pub fn assert_near(Vec3 { x, y, z }: Vec3, wanted: [f32; 3]) {
    let (found, wanted) = (glam::Vec3::new(x, y, z), glam::Vec3::from(wanted));
    assert!(
        found.distance(wanted) < 0.001 * wanted.length().max(1.0),
        "{found} is not {wanted}"
    );
}

pub const NO_OPTIONS: Options = Options {
    version: API_VERSION,
    address: null(),
    nickname: null(),
    password: null(),
    join_token: null(),
    server_key: null(),
    home: null(),
    profile: null(),
    script_program: null(),
    convention: 0,
    reconnects: false,
};

/// A server with one resource of edition 2. `more` are further files.
pub fn serve(script: &str, client_script: &str, more: &[(&str, &[u8])]) -> Served {
    let manifest = r#"{ "name": "yard", "kcds": { "edition": 2, "serverScripts": ["server.js"], "clientScripts": ["client.js"] } }"#;
    let files = [
        ("package.json", manifest),
        ("server.js", script),
        ("client.js", client_script),
    ];
    let scratch = crate::support::scratch_server(
        &files.map(|(name, text)| (format!("resources/yard/{name}"), text)),
    )
    .unwrap();
    for (path, bytes) in more {
        let path = scratch.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let mut served = Served::folder(scratch.path(), &[]);
    served.keep(scratch);
    served
}

pub struct CClient(pub u64);

impl CClient {
    /// The address, the nickname and the home are filled in.
    pub fn start(served: &Served, options: Options) -> Self {
        let [address, home] = [&served.address, served.home.path().to_str().unwrap()]
            .map(|text| CString::new(text).unwrap());
        let (options, mut handle) = (
            Options {
                address: address.as_ptr(),
                nickname: c"Zoë".as_ptr(),
                home: home.as_ptr(),
                ..options
            },
            0,
        );
        ok(unsafe { whipcord_connect(&options, &mut handle) });
        Self(handle)
    }

    pub fn join(served: &Served, convention: Convention) -> Self {
        let mut client = Self::start(
            served,
            Options {
                convention: convention as u32,
                ..NO_OPTIONS
            },
        );
        client.event(EventKind::Ready);
        client
    }

    pub fn update(&mut self) -> Frame {
        let mut frame = null();
        ok(unsafe { whipcord_update(self.0, &mut frame) });
        unsafe { *frame }
    }

    pub fn until(&mut self, what: &str, is_wanted: impl Fn(&Frame) -> bool) -> Frame {
        eventually(what, || Some(self.update()).filter(&is_wanted))
    }

    /// Waits for an event of this kind. The others of its frame are lost.
    pub fn event(&mut self, kind: EventKind) -> ClientEvent {
        eventually(&format!("{kind:?}"), || {
            items(self.update().events)
                .iter()
                .find(|event| event.kind == kind)
                .copied()
        })
    }

    pub fn emit(&self, name: &CStr, json: &CStr) -> Status {
        unsafe { whipcord_emit(self.0, name.as_ptr(), json.as_ptr()) }
    }
}

impl Drop for CClient {
    fn drop(&mut self) {
        whipcord_close(self.0);
    }
}
