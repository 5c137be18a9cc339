//! Makes this copy of SQLite's file locks its own.
//!
//! A POSIX lock belongs to the whole process. Python's `sqlite3` or `node:sqlite`, opened on one of
//! our files, would not see our locks, would drop them on closing, and would delete the log that we
//! are writing to. Linux's open-file-description locks have none of these faults, and they exclude
//! other programs' POSIX locks as usual.

use std::ffi::c_int;
use std::sync::Once;
use std::{io, mem};

use rusqlite::ffi::sqlite3_vfs_find;

type Fcntl = unsafe extern "C" fn(c_int, c_int, ...) -> c_int;

/// Call this before any connection is opened.
pub(crate) fn make_private() {
    static REPLACED: Once = Once::new();
    // SAFETY: the Unix VFS is static, and SQLite casts the pointer back to the type of `fcntl`.
    REPLACED.call_once(|| unsafe {
        let vfs = sqlite3_vfs_find(c"unix".as_ptr());
        let replace = (*vfs).xSetSystemCall.expect("the Unix VFS lets its calls be replaced");
        replace(
            vfs,
            c"fcntl".as_ptr(),
            Some(mem::transmute::<Fcntl, unsafe extern "C" fn()>(fcntl)),
        );
    });
}

unsafe extern "C" fn fcntl(file: c_int, command: c_int, mut rest: ...) -> c_int {
    // SAFETY: SQLite gives each lock command a valid `flock`, and each other command an integer.
    unsafe {
        let private = match command {
            libc::F_GETLK => libc::F_OFD_GETLK,
            libc::F_SETLK => libc::F_OFD_SETLK,
            libc::F_SETLKW => libc::F_OFD_SETLKW,
            _ => return libc::fcntl(file, command, rest.next_arg::<c_int>()),
        };
        let lock = rest.next_arg::<*mut libc::flock>();
        (*lock).l_pid = 0;
        match libc::fcntl(file, private, lock) {
            // Some sandboxes have only the older locks.
            -1 if io::Error::last_os_error().raw_os_error() == Some(libc::EINVAL) => {
                libc::fcntl(file, command, lock)
            }
            result => result,
        }
    }
}
