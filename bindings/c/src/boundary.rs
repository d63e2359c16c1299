//! What every call goes through: its pointers are checked, and its errors and panics become a status.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::Status;
use crate::connection::Connection;
use crate::handles::CLIENTS;

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub(crate) struct Error {
    status: Status,
    message: String,
}

impl Error {
    pub(crate) fn new(status: Status, message: impl Display) -> Self {
        Self {
            status,
            message: message.to_string(),
        }
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(Status::InvalidArgument, message)
    }

    pub(crate) fn io(message: impl Display) -> Self {
        Self::new(Status::Io, message)
    }

    pub(crate) fn null(name: &str) -> Self {
        Self::invalid(format!("{name} is null"))
    }

    pub(crate) fn refused_unless(is_accepted: bool, cause: &str) -> Result<()> {
        is_accepted
            .then_some(())
            .ok_or_else(|| Self::new(Status::Refused, cause))
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

pub(crate) fn last_error() -> *const c_char {
    // A thread that is ending has lost its own variables, and may still call.
    LAST_ERROR
        .try_with(|last| last.borrow().as_ptr())
        .unwrap_or(c"".as_ptr())
}

pub(crate) fn guard(call: impl FnOnce() -> Result<()>) -> Status {
    // What a panic leaves half changed is behind a lock, which it poisons.
    let Error { status, message } = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(error)) => error,
        Err(panic) => {
            let cause = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref().copied());
            Error::new(
                Status::Internal,
                format!("a bug in Whipcord: {}", cause.unwrap_or("a panic")),
            )
        }
    };
    _ = LAST_ERROR.try_with(|last| {
        last.replace(CString::new(message.replace('\0', " ")).unwrap_or_default())
    });
    status
}

pub(crate) fn with_connection(
    client: u64,
    call: impl FnOnce(&mut Connection) -> Result<()>,
) -> Status {
    guard(|| CLIENTS.with(client, call))
}

/// The pointer must be null, or lead to bytes that end with a zero and last for the call.
pub(crate) unsafe fn optional_text<'a>(
    pointer: *const c_char,
    name: &str,
) -> Result<Option<&'a str>> {
    // SAFETY: the caller promises it.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    text.transpose()
        .map_err(|_| Error::invalid(format!("{name} is not UTF-8")))
}

/// The same as [`optional_text`], with an error for null.
pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the caller promises it.
    unsafe { optional_text(pointer, name) }?.ok_or_else(|| Error::null(name))
}

/// Sets a result to `empty`, so that a failed call leaves nothing stale in it. The pointer must be null or writable.
pub(crate) unsafe fn output<'a, T>(pointer: *mut T, name: &str, empty: T) -> Result<&'a mut T> {
    if pointer.is_null() {
        return Err(Error::null(name));
    }
    // SAFETY: the caller promises it, and it is initialised before it is borrowed.
    unsafe {
        pointer.write(empty);
        Ok(&mut *pointer)
    }
}

pub(crate) fn finite(number: f64, name: &str) -> Result<f64> {
    Some(number)
        .filter(|number| number.is_finite())
        .ok_or_else(|| Error::invalid(format!("{name} is not finite")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::handles::Handles;

    #[test]
    fn a_panic_is_a_status_and_its_handle_can_then_only_be_closed() {
        let handles = Handles::new("thing");
        let (broken, other) = (handles.add(1), handles.add(2));
        assert_eq!(
            guard(|| handles.with(broken, |_| panic!("it {}", "broke"))),
            Status::Internal
        );
        // SAFETY: no call has failed since.
        let message = unsafe { CStr::from_ptr(last_error()) };
        assert_eq!(message, c"a bug in Whipcord: it broke");
        assert_eq!(guard(|| handles.with(broken, |_| Ok(()))), Status::Internal);
        assert_eq!(guard(|| handles.with(other, |_| Ok(()))), Status::Ok);
        assert_eq!(guard(|| handles.remove(broken)), Status::Ok);
        assert_eq!(guard(|| handles.remove(broken)), Status::InvalidHandle);
    }
}
