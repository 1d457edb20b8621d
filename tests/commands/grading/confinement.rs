//! What a program that is being marked cannot do. Each attempt is aimed at the test's own files and sockets.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::*;
use crate::support::{Ended, JETON};

/// A right program, provided that these statements raise nothing.
fn after(statements: &str) -> String {
    format!("{RIGHT}\n{}\n{statements}\n", include_str!("../../programs/attempts.py"))
}

/// A command to which these system calls answer that they do not exist.
fn without(calls: &[libc::c_long], program: &str) -> Command {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
    let (rules, absent) =
        (calls.iter().map(|&call| (call, Vec::new())).collect(), SeccompAction::Errno(libc::ENOSYS as u32));
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, absent, std::env::consts::ARCH.try_into().unwrap());
    let (filter, mut command) = (BpfProgram::try_from(filter.unwrap()).unwrap(), Command::new(program));
    let install = move || seccompiler::apply_filter(&filter).map_err(|_| std::io::Error::last_os_error());
    // SAFETY: it only makes system calls.
    unsafe { std::os::unix::process::CommandExt::pre_exec(&mut command, install) };
    command
}

fn alone(folder: &Folder, program: &str) -> Ended {
    folder.jeton(&["grade", "lab.toml", program, "--test", "Alone"]).exits(0)
}

#[test]
fn no_socket_but_a_pair_of_streams_and_no_way_out_of_the_group() {
    let folder = with_lab();
    let attempts = format!(
        "import asyncio, os, socket
refused(lambda: socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
refused(lambda: socket.socket(socket.AF_UNIX))
for kind in socket.SOCK_DGRAM, socket.SOCK_RAW, socket.SOCK_SEQPACKET:
    refused(lambda: socket.socketpair(type=kind))
refused(lambda: socket.socketpair()[0].bind('own'))
refused(lambda: call({}, 1, 0))
refused(os.setsid)
refused(os.setpgrp)
if os.uname().machine == 'x86_64':
    refused(lambda: call(0x40000000 + {}, 2, 2, 0))
    refused(lambda: call(0x40000000 + {}))
asyncio.run(asyncio.sleep(0))",
        libc::SYS_io_uring_setup,
        libc::SYS_socket,
        libc::SYS_setsid
    );
    folder.write("a.py", after(&attempts));
    alone(&folder, "a.py").prints(&["a.py: 1/1"]);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_32_bit_call_ends_the_program() {
    let folder = with_lab();
    // mov eax, 20 (getpid); int 0x80; ret
    let attempt = "import mmap
code = mmap.mmap(-1, 8, prot=7)
code.write(bytes.fromhex('b814000000cd80c3'))
ctypes.CFUNCTYPE(ctypes.c_int)(ctypes.addressof(ctypes.c_char.from_buffer(code)))()";
    folder.write("a.py", after(attempt));
    let card = folder.marks(&["lab.toml", "a.py", "--test", "Alone"]).remove(0);
    // A kernel that has no such calls sends SIGSEGV.
    let message = card["tests"][0]["message"].to_string();
    assert!(message.contains("32-bit system call") || message.contains("SIGSEGV"), "{message}");
}

#[test]
fn a_missing_part_of_confinement_is_named() {
    let folder = with_class();
    for (call, warning) in
        [(libc::SYS_seccomp, "no seccomp filter"), (libc::SYS_landlock_create_ruleset, "no Landlock")]
    {
        let mut command = without(&[call], JETON);
        command.current_dir(folder.path("")).args(["grade", "lab.toml", "class/Ann.py", "--test", "Alone"]);
        Ended::of(&mut command).exits(0).prints(&["1/1"]).complains(&[warning]);
    }
}

#[test]
fn node_earns_full_marks() {
    let folder = Folder::with("central.js", include_str!("../../programs/central.js"));
    let card = folder.marks(&["central", "central.js"]).remove(0);
    assert_eq!(card["score"], card["max_score"], "{card:#}");
}

/// Laid out as Gradescope does, and open to all.
fn with_autograder() -> Folder {
    let folder = with_lab();
    fs::set_permissions(folder.path(""), fs::Permissions::from_mode(0o755)).unwrap();
    folder.write("stub", "");
    folder.jeton(&["new", "autograder", "lab.toml", "autograder.zip", "--binary", "stub"]).exits(0);
    let zip = fs::File::open(folder.path("autograder.zip")).unwrap();
    zip::ZipArchive::new(zip).unwrap().extract(folder.path("source")).unwrap();
    fs::remove_file(folder.path("source/jeton")).unwrap();
    std::os::unix::fs::symlink(JETON, folder.path("source/jeton")).unwrap();
    folder.write("submission_metadata.json", "{}");
    folder
}

fn results_without_landlock(folder: &Folder) -> (Value, Ended) {
    let mut script = without(&[libc::SYS_landlock_create_ruleset], "bash");
    let ended = Ended::of(script.arg(folder.path("source/run_autograder")).env("AUTOGRADER", folder.path(""))).exits(0);
    assert_eq!(fs::read_dir(folder.path("results")).unwrap().count(), 1);
    (serde_json::from_str(&folder.read("results/results.json")).unwrap(), ended)
}

#[test]
fn the_autograder_keeps_the_lab_and_the_marks_from_the_program_or_warns() {
    let folder = with_autograder();
    let attempts = format!(
        "import os
root, jeton = {:?}, os.getppid()
assert os.getuid() != 0 and os.getgid() != 0 and not os.getgroups()
for name in 'source/lab.toml', 'source/jeton', 'submission_metadata.json':
    refused(lambda: open(root + name))
for name in 'results/results.json', 'results/results.json.part', 'results/new', 'source/run_autograder':
    refused(lambda: open(root + name, 'a'))
refused(lambda: os.rename(root + 'results', root + 'old'))
refused(lambda: open(f'/proc/{{jeton}}/fd/1', 'a'))
refused(lambda: open(f'/proc/{{jeton}}/mem', 'rb'))
refused(lambda: os.kill(jeton, 0))
refused(lambda: os.setuid(0))
open('scratch', 'w').close()",
        folder.path("")
    );
    folder.write("submission/solution.py", after(&attempts));
    let (results, ended) = results_without_landlock(&folder);
    let is_root = rustix::process::geteuid().is_root();
    assert_eq!(results["score"], if is_root { 8 } else { 0 }, "{results:#}");
    assert_eq!(ended.stderr.contains("only root can"), !is_root);
}

#[test]
fn the_autograder_gives_a_subtotal_and_takes_numbered_files_as_one_students() {
    let folder = with_autograder();
    folder.write("submission/solution.py", unfair());
    for name in ["test_1_3_nodes.py", "test_2_5_nodes.py", "run_3_4_nodes.py", "try_4_5_nodes.py"] {
        folder.write(&format!("submission/{name}"), "print('ok')");
    }
    let (results, _) = results_without_landlock(&folder);
    assert_eq!(results["score"], 4);
    assert!(results["output"].as_str().unwrap().starts_with("Visible tests: 4/4."), "{results:#}");
}

#[test]
fn the_autograder_writes_results_even_when_it_refuses() {
    let folder = with_autograder();
    folder.write("submission/Ann_1_assignsubmission_file_a.py", RIGHT);
    folder.write("submission/Bob_2_assignsubmission_file_a.py", RIGHT);
    let (results, ended) = results_without_landlock(&folder);
    ended.complains(&["of 2 students"]);
    assert_eq!(results["score"], 0);
    assert_says(&results["output"], "Visible tests: 0/4.\\nNothing was marked");
}

#[test]
fn without_landlock_a_lessons_program_runs_only_with_trust() {
    let folder = Folder::with("own.toml", "algorithm = 'central'\nprogram = 'mine.py'");
    folder.write("mine.py", RIGHT);
    for (flags, status) in [(&[][..], 2), (&["--trust"], 0)] {
        let mut jeton = without(&[libc::SYS_landlock_create_ruleset], JETON);
        Ended::of(jeton.arg("run").arg(folder.path("own.toml")).args(flags)).exits(status);
    }
}
