//! A seccomp filter that keeps a program in its process group, where it is measured and killed.

use std::ffi::{c_int, c_ulong};

unsafe extern "C" {
    fn prctl(option: c_int, ...) -> c_int;
    fn personality(persona: c_ulong) -> c_int;
}

const PR_SET_SECCOMP: c_int = 22;
const PR_SET_NO_NEW_PRIVS: c_int = 38;
const SECCOMP_MODE_FILTER: c_ulong = 2;
const ADDR_NO_RANDOMIZE: c_ulong = 0x4_0000;

const LOAD_CALL_NUMBER: Instruction = Instruction { code: 0x20, if_true: 0, if_false: 0, operand: 0 };
const ALLOW: Instruction = Instruction { code: 0x06, if_true: 0, if_false: 0, operand: 0x7fff_0000 };
/// Fails with `EPERM`.
const REFUSE: Instruction = Instruction { code: 0x06, if_true: 0, if_false: 0, operand: 0x0005_0001 };

/// The numbers of `setpgid`, `setsid` and `socket`.
const CALLS: &[u32] = if cfg!(target_arch = "x86_64") {
    &[109, 112, 41]
} else if cfg!(any(target_arch = "aarch64", target_arch = "riscv64")) {
    &[154, 157, 198]
} else {
    &[]
};

/// The kernel's `sock_filter`.
#[repr(C)]
struct Instruction {
    code: u16,
    if_true: u8,
    if_false: u8,
    operand: u32,
}

/// The kernel's `sock_fprog`.
#[repr(C)]
struct Listing {
    length: u16,
    instructions: *const Instruction,
}

pub struct Filter(Vec<Instruction>);

impl Filter {
    /// A confined program may not open a socket either, since Landlock leaves UDP open.
    pub fn new(is_confined: bool) -> Filter {
        let skip_unless = |call| Instruction { code: 0x15, if_true: 0, if_false: 1, operand: call };
        let refusals = CALLS.iter().take(if is_confined { 3 } else { 2 }).flat_map(|&call| [skip_unless(call), REFUSE]);
        Filter([LOAD_CALL_NUMBER].into_iter().chain(refusals).chain([ALLOW]).collect())
    }

    /// Also fixes addresses, from which Python draws some hashes. A kernel may decline either.
    pub fn install(&self) {
        let listing = Listing { length: self.0.len() as u16, instructions: self.0.as_ptr() };
        let (yes, unused): (c_ulong, c_ulong) = (1, 0);
        // SAFETY: the arguments are those that prctl(2) documents, and the kernel copies the listing.
        unsafe {
            personality(ADDR_NO_RANDOMIZE);
            prctl(PR_SET_NO_NEW_PRIVS, yes, unused, unused, unused);
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &raw const listing);
        }
    }
}
