//! A Windows job object. It limits the memory of a program with all that it starts, and ends them when it is
//! dropped or Jeton ends.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::process::Child;
use std::time::Duration;
use std::{io, ptr};

use windows_sys::Win32::System::JobObjects::*;

use super::meter::Sample;

pub struct Job(OwnedHandle);

fn succeeded(outcome: i32) -> io::Result<()> {
    if outcome == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

impl Job {
    pub fn new(memory_bytes: usize) -> io::Result<Job> {
        // SAFETY: both arguments may be null.
        let handle = unsafe { CreateJobObjectW(ptr::null(), ptr::null()) };
        succeeded((!handle.is_null()).into())?;
        // SAFETY: the handle is open, and nothing else owns it.
        let job = Job(unsafe { OwnedHandle::from_raw_handle(handle) });
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION { JobMemoryLimit: memory_bytes, ..Default::default() };
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            | JOB_OBJECT_LIMIT_JOB_MEMORY
            | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the structure is that of its class, and has that size.
        succeeded(unsafe { SetInformationJobObject(handle, class, (&raw const limits).cast(), size) }).map(|()| job)
    }

    pub fn add(&self, child: &Child) -> io::Result<()> {
        // SAFETY: both handles are open.
        succeeded(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), child.as_raw_handle()) })
    }

    pub fn sample(&self) -> Sample {
        let mut used = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (class, size) = (JobObjectBasicAccountingInformation, size_of_val(&used) as u32);
        // SAFETY: the structure is that of its class, and has that size. A failure leaves it at zero.
        unsafe {
            QueryInformationJobObject(self.0.as_raw_handle(), class, (&raw mut used).cast(), size, ptr::null_mut())
        };
        Sample {
            cpu: Duration::from_nanos(100 * (used.TotalUserTime + used.TotalKernelTime) as u64),
            ..Sample::default()
        }
    }
}
