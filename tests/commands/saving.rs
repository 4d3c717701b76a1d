//! A save that fails says why, and leaves what was there.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{Sandbox, assert_contains};

const RENDER: &str = "raydiff render field --device cpu --size 64x36 --spp 1";

fn with_earlier_file() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("out/picture.png", "earlier");
    sandbox
}

#[track_caller]
fn assert_untouched(sandbox: &Sandbox) {
    assert_eq!(sandbox.list("out"), ["picture.png"]);
    assert_eq!(sandbox.text("out/picture.png"), "earlier");
}

#[test]
fn running_out_of_room_keeps_the_earlier_file() {
    let sandbox = with_earlier_file();
    let failed = sandbox.shell(&format!("ulimit -f 1; {RENDER} -o out/picture.png"));
    failed.expect_refusal(&["cannot save out/picture.png", "File too large"]);
    assert_untouched(&sandbox);

    symlink("/dev/full", sandbox.path("full.exr")).unwrap();
    sandbox.shell(&format!("{RENDER} -o full.exr")).expect_refusal(&["full.exr", "No space left"]);
    sandbox.shell("raydiff devices > /dev/full").expect_refusal(&["No space left"]);
}

#[test]
fn a_read_only_file_or_folder_is_respected() {
    // Without this capability, permissions bind the superuser too.
    let as_user = "$([ $EUID = 0 ] && echo setpriv --bounding-set=-dac_override)";
    for (locked, cause) in [("out", "Permission denied"), ("out/picture.png", "read-only")] {
        let sandbox = with_earlier_file();
        fs::set_permissions(sandbox.path(locked), Permissions::from_mode(0o555)).unwrap();
        let failed = sandbox.shell(&format!("{as_user} {RENDER} -o out/picture.png"));
        fs::set_permissions(sandbox.path(locked), Permissions::from_mode(0o755)).unwrap();
        failed.expect_refusal(&["cannot save out/picture.png", cause]);
        assert_untouched(&sandbox);
    }
}

#[test]
fn ctrl_c_in_the_middle_of_a_save_keeps_the_earlier_file() {
    let sandbox = with_earlier_file();
    sandbox.write("interrupt.c", "#include <signal.h>\nint fsync(int file) { return raise(SIGINT); }");
    sandbox.shell("cc -shared -fPIC interrupt.c -o interrupt.so").expect_status(0);
    let script =
        format!("env --default-signal LD_PRELOAD=./interrupt.so {RENDER} -o out/picture.png; exit $?");
    let interrupted = sandbox.shell(&script).expect_status(128 + libc::SIGINT);
    assert_contains(&interrupted.stderr, "interrupted: out/picture.png is left as it was");
    assert_untouched(&sandbox);
}

#[test]
fn a_save_goes_through_links_and_keeps_permissions() {
    let sandbox = with_earlier_file();
    fs::set_permissions(sandbox.path("out/picture.png"), Permissions::from_mode(0o600)).unwrap();
    for target in ["picture.png", "new.png"] {
        let link = format!("out/link-to-{target}");
        symlink(target, sandbox.path(&link)).unwrap();
        sandbox.shell(&format!("{RENDER} -o {link}")).expect_status(0);
        assert!(sandbox.path(&link).is_symlink());
        assert_eq!(sandbox.png(&format!("out/{target}")).width, 64);
    }
    assert_eq!(sandbox.path("out/picture.png").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    for arguments in
        ["devices", "devices --json", "compare -d cpu -d cpu --size 4x4", "completions zsh", "--help"]
    {
        let (_, closed) = std::io::pipe().unwrap();
        let ended = sandbox.command(arguments).stdout(closed).output().unwrap();
        assert_eq!((ended.status.code(), String::from_utf8_lossy(&ended.stderr)), (Some(0), "".into()));
    }
}
