//! Seeded damage to good files, for testing their readers.

use std::panic::{RefUnwindSafe, catch_unwind};

use fastrand::Rng;

/// What readers treat specially, separated by bars.
const TRAPS: &[u8] = b"\n|\r|\t| |\"|'|,|;|.|#|-|=|[|]|[[|{|\\|0|1e39|1e-46|-0|nan|inf|99999999999999999999|1,000|\
    \0|\xFF\xFF\xFF\x7F|\xFF\xFF\xFF\xFF|\0\0\0\x80|\x01|\xFF\xFE|\xC3|\xC2\xA0|\xE2\x88\x92|\xF0\x9F\x98\x80|\xC4\xB0";

/// Has `read` take damaged copies of `good`. `RAYDIFF_FUZZ_ROUNDS` sets how many.
pub(crate) fn try_damaged(good: &[u8], read: impl Fn(Vec<u8>) + RefUnwindSafe) {
    let rounds = std::env::var("RAYDIFF_FUZZ_ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap());
    let traps: Vec<&[u8]> = TRAPS.split(|byte| *byte == b'|').collect();
    for seed in 0..rounds {
        let (mut random, mut bytes) = (Rng::with_seed(seed), good.to_vec());
        for _ in 0..random.usize(1..5) {
            let (start, trap) = (random.usize(..=bytes.len()), *random.choice(&traps).unwrap());
            let (removed, inserted) = match random.u8(..12) {
                0 => (bytes.len(), Vec::new()),
                1 | 2 => (random.usize(1..12), Vec::new()),
                3 => (0, good[random.usize(..good.len())..].iter().copied().take(40).collect()),
                4..7 => (1, vec![random.u8(..)]),
                7..10 => (trap.len(), trap.to_vec()),
                _ => (0, trap.to_vec()),
            };
            bytes.splice(start..bytes.len().min(start + removed), inserted);
        }
        assert!(catch_unwind(|| read(bytes.clone())).is_ok(), "seed {seed}: {}", bytes.escape_ascii());
    }
}
