//! Windows.

mod channel;
mod group;

use std::io;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;

use windows_permissions::constants::{SeObjectType, SecurityInformation};
use windows_permissions::utilities::current_process_sid;
use windows_permissions::wrappers::SetNamedSecurityInfo;
use windows_permissions::{LocalBox, SecurityDescriptor};

pub use self::channel::Channel;
pub use self::group::ProcessGroup;

/// The child gets a hidden console of its own. So a game that has none opens no window for it either.
pub(crate) fn detach_from_terminal(command: &mut Command) {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    command.creation_flags(CREATE_NO_WINDOW);
}

/// An access list in SDDL that admits this user, the system and the administrators, and inherits nothing.
fn owner_only() -> io::Result<String> {
    let user = current_process_sid()?;
    Ok(format!("D:P(A;;FA;;;{user})(A;;FA;;;SY)(A;;FA;;;BA)"))
}

pub(crate) fn restrict_to_owner(path: &Path) -> io::Result<()> {
    let descriptor: LocalBox<SecurityDescriptor> = owner_only()?.parse()?;
    let parts = SecurityInformation::Dacl | SecurityInformation::ProtectedDacl;
    // This form of the path may be longer than 260 characters.
    SetNamedSecurityInfo(
        &path.canonicalize()?,
        SeObjectType::SE_FILE_OBJECT,
        parts,
        None,
        None,
        descriptor.dacl(),
        None,
    )
}
