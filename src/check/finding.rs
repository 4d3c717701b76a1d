use serde::Serialize;

pub(crate) use crate::kernel::Level as Severity;
use crate::kernel::Place;

/// From the likeliest cause to the mere symptom. The names are promised to stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Code {
    BuildOption,
    IncludePath,
    AddressSpace,
    AmbiguousCall,
    LocalScope,
    Recursion,
    DoublePrecision,
    BuildFailed,
    UnboundArgument,
    WorkGroupSize,
    ImageLimit,
    AllocationLimit,
    LocalMemoryLimit,
    ConstantLimit,
    PointerTruncation,
    ImageChannelType,
    StructPadding,
    MisalignedAccess,
    DivergentBarrier,
    OutOfBoundsWrite,
    OutOfBoundsRead,
    DataRace,
    Uninitialised,
    PrivateMemory,
    FastMath,
    CommaLiteral,
    NotANumber,
    UnwrittenPixels,
    AlphaZero,
    InlineLinkage,
    Timeout,
    Crash,
    LaunchFailed,
    DevicesDiffer,
    BrokenDriver,
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) code: Code,
    pub(crate) severity: Severity,
    /// One plain sentence.
    pub(crate) message: String,
    pub(crate) fix: String,
    /// Where it showed, by label. Empty if the source alone gives it away.
    pub(crate) devices: Vec<String>,
    pub(crate) place: Option<Place>,
    pub(crate) evidence: Vec<String>,
    /// Indices into the picture.
    pub(crate) pixels: Vec<usize>,
}

impl Finding {
    pub(super) fn new(
        code: Code,
        severity: Severity,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            code,
            severity,
            message: message.into(),
            fix: fix.into(),
            devices: Vec::new(),
            place: None,
            evidence: Vec::new(),
            pixels: Vec::new(),
        }
    }

    pub(super) fn on(mut self, evidence: &super::Evidence) -> Self {
        self.devices.push(evidence.device.label());
        self
    }

    pub(super) fn at(self, place: Option<Place>) -> Self {
        Self { place, ..self }
    }

    pub(super) fn because(mut self, evidence: impl Into<String>) -> Self {
        self.evidence.push(evidence.into());
        self
    }

    pub(super) fn in_pixels(self, pixels: Vec<usize>) -> Self {
        Self { pixels, ..self }
    }

    pub(super) fn may_rest_on_guesses(&self) -> bool {
        let is_from_running = (Code::DivergentBarrier..=Code::Uninitialised).contains(&self.code)
            || [Code::NotANumber, Code::UnwrittenPixels, Code::Timeout, Code::Crash, Code::DevicesDiffer]
                .contains(&self.code);
        is_from_running && self.severity != Severity::Note && !self.devices.is_empty()
    }

    pub(super) fn rank(&self) -> impl Ord + use<> {
        let is_symptom = self.code >= Code::Timeout;
        (self.severity == Severity::Note, is_symptom, self.severity, self.code)
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{} [{}] {}", self.severity, self.code, self.message)?;
        if let Some(place) = &self.place {
            writeln!(f, "  at   {place}\n       {}", place.text)?;
        }
        if !self.devices.is_empty() {
            writeln!(f, "  on   {}", self.devices.join(", "))?;
        }
        self.evidence
            .iter()
            .try_for_each(|evidence| writeln!(f, "  seen {}", evidence.replace('\n', "\n       ")))?;
        write!(f, "  fix  {}", self.fix)
    }
}
