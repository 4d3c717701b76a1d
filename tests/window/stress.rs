//! Rough use. Afterwards the window must draw the right picture, and hold no more than it did.

use fastrand::Rng;

use crate::support::{Oclgrind, Pocl, Sandbox, Window, signal, wait_for, wait_until};
use crate::{CPU, POCL, SMALL};

/// Open descriptors, and children whether running or not yet waited for.
fn holdings(window: &Window<'_>) -> [usize; 2] {
    let entries =
        |folder| std::fs::read_dir(format!("/proc/{}/{folder}", window.program.id())).unwrap().flatten();
    let children = entries("task").flat_map(|task| std::fs::read_to_string(task.path().join("children")));
    [entries("fd").count(), children.map(|ids| ids.split_whitespace().count()).sum()]
}

fn expect_holdings_within(window: &Window<'_>, before: [usize; 2]) {
    wait_for(|| match holdings(window) {
        now if now[0] <= before[0] && now[1] <= before[1] => Ok(()),
        now => Err(format!("{now:?} descriptors and children are held, after {before:?}")),
    });
}

/// All devices are exact, so any difference would be a stale frame's.
fn assert_nothing_differs(window: &Window<'_>) {
    assert!(!window.shown().has("pixels differ") && !window.shown().has("pixel differs"));
}

#[test]
fn two_hundred_rapid_switches() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Oclgrind]) else { return };
    let Some(window) = sandbox.open_window(&format!("{SMALL} -d pocl -d cpu")) else { return };
    window.expect("PoCL: identical at 4 spp");
    wait_until("the drivers are listed", || sandbox.workers().len() == 1);
    let before = holdings(&window);
    let lists: [(&str, &[&str]); 5] = [
        ("Platform 1", &[POCL, CPU, "Oclgrind"]),
        ("Platform 2", &[POCL, CPU]),
        ("Scene", &["studio", "field", "cornell", "overlap"]),
        ("Size", &["fit", "320x180", "640x360"]),
        ("Mode", &["flat", "shaded", "path"]),
    ];
    let mut random = Rng::with_seed(7);
    for _ in 0..200 {
        let (list, items) = random.choice(lists).unwrap();
        window.choose(list, random.choice(items).unwrap());
        assert_nothing_differs(&window);
    }
    for (list, item) in [("Platform 1", POCL), ("Platform 2", CPU), ("Scene", "field"), ("Size", "320x180")] {
        window.choose(list, item);
    }
    window.choose("Mode", "path");
    window.expect("PoCL: identical at 4 spp");
    expect_holdings_within(&window, before);
    window.save_as("Export", "PoCL capture…", "last.exr");
    assert!(sandbox.exr("last.exr").has_same_bits(&sandbox.render("field -d cpu --size 320x180 --spp 4")));
    window.quit();
}

#[test]
fn workers_killed_and_stopped_at_random_moments() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let job = "cornell --size 96x54 --spp 1000000 --timeout 3 -d pocl";
    let Some(window) = sandbox.open_window(job) else { return };
    window.expect("PoCL: identical");
    wait_until("the drivers are listed", || sandbox.workers().len() == 1);
    let before = holdings(&window);
    let mut random = Rng::with_seed(11);
    for round in 0..12 {
        let worker = wait_for(|| sandbox.workers().pop().ok_or("no worker runs".into()));
        let is_stopped = round % 6 == 5;
        if is_stopped {
            window.expect("PoCL: identical");
        }
        // This waits for nothing: it picks the moment, from start-up to the middle of a frame.
        std::thread::sleep(std::time::Duration::from_millis(random.u64(..600)));
        signal(worker, if is_stopped { libc::SIGSTOP } else { libc::SIGKILL });
        window.settle();
        assert_nothing_differs(&window);
        window.expect(if is_stopped { "did not answer in time" } else { "SIGKILL" });
        window.click("Restart");
    }
    window.expect("PoCL: identical");
    expect_holdings_within(&window, before);
    window.quit();
}

#[test]
fn workers_that_flood_or_send_garbage() {
    let sandbox = Sandbox::new();
    let Some(()) = sandbox.add_faulty_driver("Flooder", "clWaitForEvents", "flood()") else { return };
    sandbox.add_faulty_driver("Garbler", "clEnqueueReadBuffer", r#"garble("nonsense", 8)"#);
    let Some(window) = sandbox.open_window(&format!("{SMALL} -d flooder -d garbler")) else { return };
    window.expect("sent a garbled reply");
    window.expect("Flooder: identical at 4 spp");
    window.quit();
}
