//! Starting a process that outlives this one and is not ended with it.

use std::io;

use tokio::process::{Child, Command};

/// Starts it in a process group of its own.
#[cfg(unix)]
pub fn spawn(command: &mut Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

/// Starts it with no console, and outside this process's job, which a client may kill as a whole.
#[cfg(windows)]
pub fn spawn(command: &mut Command) -> io::Result<Child> {
    use windows_sys::Win32::System::Threading::{CREATE_BREAKAWAY_FROM_JOB, DETACHED_PROCESS};

    withhold_standard_streams();
    match command.creation_flags(DETACHED_PROCESS | CREATE_BREAKAWAY_FROM_JOB).spawn() {
        // The job lets no process leave.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            command.creation_flags(DETACHED_PROCESS).spawn()
        }
        outcome => outcome,
    }
}

/// A child gets every inheritable handle, whatever its own streams are. While it held the client's pipes, the client
/// would wait for their end.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library can't yet limit what a child inherits")]
fn withhold_standard_streams() {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call touches no memory of ours. It fails for a stream that is missing, which no child can get.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}
