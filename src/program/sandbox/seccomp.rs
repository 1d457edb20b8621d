//! A seccomp filter that keeps a program in its process group, where it is measured and killed, and a confined one
//! off the network.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::net::UnixDatagram;
use std::sync::LazyLock;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

const LEAVING_THE_GROUP: [libc::c_long; 2] = [libc::SYS_setpgid, libc::SYS_setsid];
/// `io_uring` opens sockets without the calls that a filter sees.
const REACHING_OUT: [libc::c_long; 6] = [
    libc::SYS_socket,
    libc::SYS_bind,
    libc::SYS_connect,
    libc::SYS_io_uring_setup,
    libc::SYS_io_uring_enter,
    libc::SYS_io_uring_register,
];
/// x32 passes for x86-64, and gives the same calls these higher numbers.
const X32_BIT: i64 = if cfg!(target_arch = "x86_64") { 0x4000_0000 } else { 0 };

/// A filter binds only the thread that installs it, so one is spent on finding out.
static IS_ENFORCED: LazyLock<bool> = LazyLock::new(|| {
    let attempt = || Filter::new(true).is_ok_and(|filter| filter.install().is_ok()) && UnixDatagram::unbound().is_err();
    std::thread::spawn(attempt).join().unwrap_or(false)
});

/// It kills a program that makes the calls of another architecture, whose numbers mean other things.
pub struct Filter(BpfProgram);

impl Filter {
    pub fn is_enforced() -> bool {
        *IS_ENFORCED
    }

    pub fn new(is_confined: bool) -> Result<Filter, BackendError> {
        let mut refused = BTreeMap::from(LEAVING_THE_GROUP.map(|call| (call, Vec::new())));
        if is_confined {
            refused.extend(REACHING_OUT.map(|call| (call, Vec::new())));
            refused.insert(libc::SYS_socketpair, unless_local_stream()?);
        }
        #[allow(clippy::unnecessary_cast, reason = "a long has 32 bits on some machines")]
        let numbered = |(call, rules): (libc::c_long, Vec<SeccompRule>)| {
            [0, X32_BIT].map(|bit| (call as i64 | bit, rules.clone()))
        };
        let rules = refused.into_iter().flat_map(numbered).collect();
        let (refusal, architecture) = (SeccompAction::Errno(libc::EPERM as u32), std::env::consts::ARCH.try_into()?);
        SeccompFilter::new(rules, SeccompAction::Allow, refusal, architecture)?.try_into().map(Filter)
    }

    /// It allocates nothing, so it may be called between fork and exec.
    pub fn install(&self) -> io::Result<()> {
        seccompiler::apply_filter(&self.0).map_err(|_| io::Error::last_os_error())
    }
}

/// Interpreters use a pair of streams as a pipe, and its ends reach only each other. A pair of datagram sockets can
/// send to any address.
fn unless_local_stream() -> Result<Vec<SeccompRule>, BackendError> {
    let rule = |argument, comparison, value| {
        SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)?])
    };
    // The type is in the four lowest bits, and that of a stream is 1.
    let other_types = [2, 4, 8].map(|bit| rule(1, SeccompCmpOp::MaskedEq(bit), bit));
    other_types.into_iter().chain([rule(0, SeccompCmpOp::Ne, libc::AF_UNIX as u64)]).collect()
}
