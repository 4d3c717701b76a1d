//! The real window on a virtual display, worked with a real mouse's and keyboard's events.

#![allow(clippy::unwrap_used)]

mod controls;
mod devices;
mod exports;
mod kernels;
mod looking;
mod opening;
mod remembering;
mod stress;
#[path = "../support/mod.rs"]
mod support;

const POCL: &str = "Portable Computing Language";
const INTEL: &str = "Intel(R) OpenCL";
const CPU: &str = "raydiff (no OpenCL)";
/// A job that is done in a moment.
const SMALL: &str = "--size 64x36 --spp 4";

/// A scene that is one level of grey all over: 188 for 0.5, and 137 for 0.25.
fn grey_sky(light: f32) -> String {
    format!("sky.color = {:?}", [light; 3])
}
