//! Times one device at a time.
