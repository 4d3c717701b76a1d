//! OpenCL C as data. Nothing here calls a driver.

mod source;

pub(crate) use source::Source;
