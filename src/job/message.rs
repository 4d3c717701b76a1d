//! The conversation with a worker, over any byte stream: a request, then a `Result<T, Failure>`.

use std::io::{self, BufWriter, Read, Write};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Detail, Launch, Probe, Program, Settings};
use crate::scene::World;

/// Starts every message, so that stray bytes are not taken for a length.
const MAGIC: [u8; 8] = *b"raydiff\0";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    /// Answered by a `Listing`. `library` is the one driver that the loader was pointed at.
    List {
        library: Option<String>,
    },
    Open {
        platform_index: usize,
        device_index: usize,
    },
    /// The world and the program are sent only when they change.
    Prepare {
        world: Option<Arc<World>>,
        program: Option<Arc<Program>>,
        settings: Settings,
    },
    Launch(Launch),
    Read {
        samples: u32,
        detail: Detail,
    },
    Probe(Probe),
    Ping,
    /// Has the worker flush and mark both its outputs.
    MarkOutput,
}

pub(crate) fn send(stream: impl Write, message: &impl Serialize) -> io::Result<()> {
    let measure = postcard::ser_flavors::Size::default();
    let length = postcard::serialize_with_flavor(message, measure).map_err(io::Error::other)? as u64;
    let mut stream = BufWriter::new(stream);
    stream.write_all(&MAGIC)?;
    stream.write_all(&length.to_le_bytes())?;
    postcard::to_io(message, &mut stream).map_err(|_| io::ErrorKind::BrokenPipe)?;
    stream.flush()
}

/// `buffer` is the caller's, so that its memory serves for frame after frame.
pub(crate) fn receive<T: DeserializeOwned>(mut stream: impl Read, buffer: &mut Vec<u8>) -> io::Result<T> {
    let mut word = [0; 8];
    stream.read_exact(&mut word)?;
    if word != MAGIC {
        return Err(io::ErrorKind::InvalidData.into());
    }
    stream.read_exact(&mut word)?;
    let length = u64::from_le_bytes(word);
    buffer.clear();
    // The buffer grows as bytes arrive, so a false length costs nothing.
    if stream.take(length).read_to_end(buffer)? as u64 != length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    postcard::from_bytes(buffer).map_err(|_| io::ErrorKind::InvalidData.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::{Failure, Picture, Size};

    #[test]
    fn messages_arrive_whole_or_as_an_error() {
        let picture = Picture::from_floats(Size { width: 3, height: 1 }, vec![[0.25, 1.0, 7.0]; 3]);
        let sent: Result<Picture, Failure> = Ok(picture);
        let mut bytes = Vec::new();
        send(&mut bytes, &sent).unwrap();
        let read = |bytes: &[u8]| receive::<Result<Picture, Failure>>(bytes, &mut Vec::new());
        assert_eq!(read(&bytes).unwrap(), sent);
        for length in 0..bytes.len() {
            assert_eq!(read(&bytes[..length]).unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
        }
        for position in 0..16 {
            let mut damaged = bytes.clone();
            damaged[position] ^= 0x80;
            assert!(read(&damaged).is_err(), "byte {position}");
        }
    }
}
