//! A frame saved as an ordinary OpenEXR file whose header records how it was made.

mod exr_file;
mod record;

use std::path::Path;
use std::sync::Arc;

pub(crate) use record::{Origin, Record, Subject};

use crate::files::{self, InputError, SaveError};
use crate::job::{Job, Mode, Picture};
use crate::scene::World;

const MAX_BYTES: u64 = 2 << 30;

#[derive(Debug, PartialEq)]
pub(crate) struct Capture {
    /// The path that it was opened by, or `SAMPLE`.
    pub(crate) address: String,
    pub(crate) picture: Arc<Picture>,
    /// `None` for an EXR file from another program.
    pub(crate) record: Option<Record>,
}

impl Capture {
    /// Names the recording of an NVIDIA GPU that raydiff carries, wherever a capture's path may stand.
    pub(crate) const SAMPLE: &str = "sample.exr";

    pub(crate) fn load(path: &Path) -> Result<Self, InputError> {
        let read = |bytes: &[u8]| {
            Self::decode(path.to_string_lossy().into_owned(), bytes).map_err(|e| e.in_file(path))
        };
        if path == Path::new(Self::SAMPLE) && !path.exists() {
            return read(include_bytes!("../../assets/captures/nvidia.exr"));
        }
        read(&files::read(path, MAX_BYTES)?)
    }

    fn decode(address: String, bytes: &[u8]) -> Result<Self, InputError> {
        let (mut picture, attributes) = exr_file::decode(bytes).map_err(InputError::new)?;
        let record = Record::from_attributes(&attributes).map_err(InputError::new)?;
        match &record {
            Some(record) if !record.has_floats => picture.floats = Vec::new(),
            Some(record) if record.tone != picture.tone => {
                picture = Picture::toned(picture.size, picture.floats, |_| record.tone);
            }
            _ => {}
        }
        Ok(Self { address, picture: Arc::new(picture), record })
    }

    pub(crate) fn save(path: &Path, picture: &Picture, record: &Record) -> Result<(), SaveError> {
        let bytes = exr_file::encode(picture, &record.to_attributes())
            .map_err(|cause| SaveError::new(path, cause))?;
        files::write(path, &bytes)
    }

    /// A file from another program is given the benefit of the doubt.
    pub(crate) fn shows_scene(&self, world: &World) -> bool {
        self.record
            .as_ref()
            .is_none_or(|record| record.subject.scene_fingerprint == Subject::fingerprint(world.fingerprint))
    }

    /// Why `job` does not draw the same thing at all, if it does not.
    pub(crate) fn subject_mismatch(&self, job: &Job) -> Option<String> {
        let subject = &self.record.as_ref()?.subject;
        if subject.kernel.is_none() && job.program.kernel().is_some_and(|kernel| kernel.launch.mode.is_none())
        {
            return Some("the capture shows the built-in tracer, not this kernel".into());
        }
        if let Some(recorded) = &subject.kernel {
            let source = job.program.source();
            let is_same = files::name_of(source.name().as_ref()) == *recorded
                || Subject::fingerprint(source.fingerprint()) == subject.source_fingerprint;
            if !is_same {
                return Some(format!(
                    "the capture shows the kernel {recorded}; open that one, with the capture as a device"
                ));
            }
        }
        (!self.shows_scene(&job.world))
            .then(|| format!("the capture shows a different scene ({}); open that one", subject.scene))
    }

    /// Why this cannot be compared with what `job` draws, if it cannot.
    pub(crate) fn mismatch(&self, job: &Job) -> Option<String> {
        let wanted = &job.settings;
        let differs = |what: &str, recorded: &dyn ToString, wanted: &dyn ToString| {
            let (recorded, wanted) = (recorded.to_string(), wanted.to_string());
            (recorded != wanted).then(|| format!("the capture's {what} is {recorded}, not {wanted}"))
        };
        self.subject_mismatch(job).or_else(|| differs("size", &self.picture.size, &wanted.size)).or_else(
            || {
                let recorded = &self.record.as_ref()?.settings;
                let sampling = [
                    ("sample count", recorded.spp, wanted.samples),
                    ("depth", recorded.depth, wanted.depth),
                    ("seed", recorded.seed, wanted.seed),
                ];
                (recorded.camera != wanted.camera)
                    .then(|| "the capture was taken from a different camera".into())
                    .or_else(|| differs("mode", &recorded.mode, &wanted.mode))
                    .or_else(|| {
                        sampling
                            .iter()
                            .filter(|_| wanted.mode == Mode::Path || job.program.kernel().is_some())
                            // A kernel that is done in one launch never counts beyond it.
                            .skip(usize::from(job.program.kernel().is_some() && recorded.spp == 1))
                            .find_map(|(what, a, b)| differs(what, a, b))
                    })
            },
        )
    }
}
