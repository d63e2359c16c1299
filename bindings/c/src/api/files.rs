//! The files that the server's resources stream.

use std::ffi::c_char;
use std::io::{self, Read};

use whipcord_entities::text::quote;

use crate::boundary::{Error, guard, output, text, with_connection};
use crate::handles::{CLIENTS, FILES};
use crate::{Array, Status, Utf8};

/// Names a streamed file. Both texts are empty where there is none.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FilePath {
    /// The resource's name.
    pub resource: Utf8,
    /// From the resource's folder, with forward slashes.
    pub path: Utf8,
}

/// A streamed file.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FileEntry {
    /// Its name.
    pub file: FilePath,
    /// In bytes.
    pub size: u64,
    /// It changes when the content does.
    pub hash: u64,
}

/// Sets `*files` to the files of every running resource. They can be opened once the event `FilesReady` has come.
///
/// # Safety
/// `files` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn whipcord_list_files(client: u64, files: *mut Array<FileEntry>) -> Status {
    // SAFETY: the caller promises it.
    let files = unsafe { output(files, "files", Array::default()) };
    with_connection(client, |connection| {
        *files? = connection.writer().files(&connection.client()?.files());
        Ok(())
    })
}

/// Sets `*file` to the glTF file that stands for a model's name.
///
/// # Safety
/// `model` is null or ends with a zero byte, and `file` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn whipcord_find_model(
    client: u64,
    model: *const c_char,
    file: *mut FilePath,
) -> Status {
    // SAFETY: the caller promises it.
    let (model, file) = unsafe {
        (
            text(model, "model"),
            output(file, "file", FilePath::default()),
        )
    };
    with_connection(client, |connection| {
        let (model, file) = (model?, file?);
        let missing = || {
            Error::new(
                Status::NotFound,
                format!("no resource streams the model {}", quote(model)),
            )
        };
        let found = connection
            .client()?
            .scene()
            .media()
            .model(model)
            .ok_or_else(missing)?;
        *file = connection.writer().file(&found.resource, &found.path);
        Ok(())
    })
}

/// Opens a file, and sets `*file` to a new handle. The path's letter case is ignored. Reading it holds up no frame.
///
/// # Safety
/// Each text is null or ends with a zero byte, and `file` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn whipcord_open_file(
    client: u64,
    resource: *const c_char,
    path: *const c_char,
    file: *mut u64,
) -> Status {
    guard(|| {
        // SAFETY: the caller promises it.
        let (file, resource, path) = unsafe {
            (
                output(file, "file", 0)?,
                text(resource, "resource")?,
                text(path, "path")?,
            )
        };
        let reader = CLIENTS.with(client, |connection| Ok(connection.client()?.file_reader()))?;
        let missing = || {
            Error::new(
                Status::NotFound,
                format!(
                    "the resource {} has no file {}",
                    quote(resource),
                    quote(path)
                ),
            )
        };
        let opened = reader
            .open(resource, path)
            .map_err(Error::io)?
            .ok_or_else(missing)?;
        *file = FILES.add(Box::new(opened));
        Ok(())
    })
}

/// Reads a file's next bytes into `buffer`, and sets `*count` to their number. That is less than `capacity` only at the end.
///
/// # Safety
/// `buffer` is null or has room for `capacity` bytes, and `count` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn whipcord_read_file(
    file: u64,
    buffer: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller promises it.
        let count = unsafe { output(count, "count", 0) }?;
        if buffer.is_null() {
            return Err(Error::null("buffer"));
        }
        // SAFETY: the caller promises the room. It is only written to.
        let mut room = unsafe { std::slice::from_raw_parts_mut(buffer, capacity) };
        let copied = FILES.with(file, |file| {
            io::copy(&mut file.take(capacity as u64), &mut room).map_err(Error::io)
        })?;
        *count = copied as usize;
        Ok(())
    })
}

/// Closes a file. A file stays open after its client has been closed.
#[unsafe(no_mangle)]
pub extern "C" fn whipcord_close_file(file: u64) -> Status {
    guard(|| FILES.remove(file))
}
