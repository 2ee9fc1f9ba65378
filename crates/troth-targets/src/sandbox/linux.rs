//! Landlock for files and signals, seccomp for sockets and process groups, and resource limits.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::LazyLock;

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities, set_no_new_privs};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::spawn;

/// The rights asked for. An older kernel enforces those that it knows.
const RIGHTS: ABI = ABI::V6;
/// It has this number on every processor.
const FCHMODAT2: i64 = 452;
const LARGEST_FILE: u64 = 4 << 30;

pub fn is_available() -> bool {
    static AVAILABLE: LazyLock<bool> =
        LazyLock::new(|| matches!(ruleset([].into_iter(), [].into_iter()), Ok(Some(_))) && filters(false).is_ok());
    *AVAILABLE
}

pub struct Restraints {
    ruleset: OwnedFd,
    filters: [BpfProgram; 2],
    memory_bytes: u64,
}

impl Restraints {
    pub fn new<'a>(
        readable: impl Iterator<Item = &'a Path>,
        writable: impl Iterator<Item = &'a Path>,
        network: bool,
        memory_bytes: u64,
    ) -> io::Result<Self> {
        let ruleset = ruleset(readable, writable).map_err(io::Error::other)?.ok_or(io::ErrorKind::Unsupported)?;
        Ok(Self { ruleset, filters: filters(network).map_err(io::Error::other)?, memory_bytes })
    }

    /// Restrains the calling process. This runs in a forked child, so it must not allocate.
    pub fn apply(&self) -> io::Result<()> {
        // Unlike a limit on address space, one on data spares the large reservations that runtimes make.
        for (resource, wanted) in
            [(Resource::Data, self.memory_bytes), (Resource::Fsize, LARGEST_FILE), (Resource::Core, 0)]
        {
            let limit = Some(getrlimit(resource).maximum.map_or(wanted, |maximum| maximum.min(wanted)));
            setrlimit(resource, Rlimit { current: limit, maximum: limit })?;
        }
        set_no_new_privs(true)?;
        drop_privileges()?;
        spawn::close_inherited_on_exec()?;
        spawn::enter_ruleset(&self.ruleset)?;
        self.filters
            .iter()
            .try_for_each(|filter| seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error()))
    }
}

/// Root keeps only its way past file ownership, which a container needs to read a mounted project.
fn drop_privileges() -> io::Result<()> {
    let mut held = capabilities(None)?;
    held.permitted &= CapabilitySet::DAC_OVERRIDE;
    held.effective &= CapabilitySet::DAC_OVERRIDE;
    held.inheritable = CapabilitySet::empty();
    Ok(set_capabilities(None, held)?)
}

fn ruleset<'a>(
    readable: impl Iterator<Item = &'a Path>,
    writable: impl Iterator<Item = &'a Path>,
) -> Result<Option<OwnedFd>, RulesetError> {
    let created = Ruleset::default()
        .handle_access(AccessFs::from_all(RIGHTS))?
        .scope(Scope::Signal)?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(RIGHTS)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(RIGHTS)))?;
    Ok(created.into())
}

fn filters(network: bool) -> Result<[BpfProgram; 2], BackendError> {
    // io_uring can open sockets without the `socket` call, and the key rings hold secrets.
    let mut denied = vec![(libc::SYS_io_uring_setup, vec![]), (libc::SYS_keyctl, vec![])];
    if !network {
        // Event loops need stream pairs. A datagram pair could send to any local socket.
        let is_type = |kind: i32| {
            let condition =
                SeccompCondition::new(1, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(0xf), kind as u64)?;
            SeccompRule::new(vec![condition])
        };
        denied.push((libc::SYS_socket, vec![]));
        denied.push((libc::SYS_socketpair, vec![is_type(libc::SOCK_DGRAM)?, is_type(libc::SOCK_RAW)?]));
    }
    // Leaving the process group appears to work and does nothing, so killing the group ends every descendant.
    let mut ignored = vec![libc::SYS_setsid, libc::SYS_setpgid];
    // So does changing a file's mode, owner or times, which Landlock cannot confine to a folder.
    ignored.extend([
        libc::SYS_fchmod,
        libc::SYS_fchmodat,
        FCHMODAT2,
        libc::SYS_fchown,
        libc::SYS_fchownat,
        libc::SYS_utimensat,
    ]);
    #[cfg(target_arch = "x86_64")]
    ignored.extend([
        libc::SYS_chmod,
        libc::SYS_chown,
        libc::SYS_lchown,
        libc::SYS_utime,
        libc::SYS_utimes,
        libc::SYS_futimesat,
    ]);
    let ignored = ignored.into_iter().map(|call| (call, vec![])).collect();
    Ok([filter(denied, libc::EPERM)?, filter(ignored, 0)?])
}

fn filter(calls: Vec<(i64, Vec<SeccompRule>)>, error: i32) -> Result<BpfProgram, BackendError> {
    // On x86-64 the same calls can be made under a second set of numbers.
    const X32: i64 = 0x4000_0000;
    let rules: BTreeMap<_, _> =
        calls.into_iter().flat_map(|(call, rules)| [(call | X32, rules.clone()), (call, rules)]).collect();
    let architecture = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(error as u32), architecture)?.try_into()
}
