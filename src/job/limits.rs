//! A launch against a device's limits, which drivers cannot be trusted to enforce.

use super::Limits;
use crate::kernel::{Argument, MAX_BUFFER_BYTES, Passing, Plan, Space};
use crate::words::{bytes, grouped, sides};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Limit {
    /// The work-group does not divide the range.
    Division,
    WorkGroup,
    Image,
    Constant,
    Local,
    Allocation,
}

#[derive(Clone, Debug)]
pub(crate) struct Excess {
    pub(crate) limit: Limit,
    /// What is too large, and by which figure: `the image is 9,000 pixels wide`.
    pub(crate) what: String,
    pub(crate) allowed: Option<String>,
    pub(crate) argument: Option<String>,
}

impl Limits {
    /// A driver may allow one kernel a smaller work-group than the device's largest.
    pub(crate) fn for_kernel(self, plan: &Plan) -> Self {
        Self { work_group_items: self.work_group_items.into_iter().chain(plan.group_limit).min(), ..self }
    }

    /// What a launch must stay within to run on the GPUs that people have.
    pub(crate) const COMMON_GPU: Self = Self {
        compute_units: None,
        work_group_items: Some(256),
        work_group_sides: None,
        allocation_bytes: None,
        constant_bytes: Some(64 << 10),
        local_bytes: None,
        image_width: Some(8192),
        image_height: Some(8192),
        alignment_bytes: None,
    };
}

impl Excess {
    /// Too many constants often work all the same, and the picture shows whether they did.
    pub(crate) fn stops_launch(&self) -> bool {
        self.limit != Limit::Constant
    }
}

impl std::fmt::Display for Excess {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.allowed {
            Some(allowed) => write!(f, "{}, over the limit of {allowed}", self.what),
            None => f.write_str(&self.what),
        }
    }
}

pub(crate) fn exceeded_limits(plan: &Plan, limits: &Limits) -> Vec<Excess> {
    let mut found = Vec::new();
    let mut compare = |limit,
                       amount: u64,
                       allowed: Option<u64>,
                       unit: fn(u64) -> String,
                       what: String,
                       argument: Option<&Argument>| {
        if let Some(allowed) = allowed.filter(|allowed| amount > *allowed) {
            let argument = argument.map(|argument| argument.parameter.name.clone());
            found.push(Excess {
                limit,
                what: what.replace("{}", &unit(amount)),
                allowed: Some(unit(allowed)),
                argument,
            });
        }
    };
    let in_space = |space| {
        plan.arguments.iter().filter(move |argument| argument.parameter.passing == Passing::Pointer(space))
    };
    let total =
        |space| in_space(space).fold(0u64, |sum, argument| sum.saturating_add(argument.bytes() as u64));
    if let Some(local) = &plan.local {
        let items = local.iter().fold(1u64, |items, side| items.saturating_mul(*side as u64));
        let allowed = limits.work_group_items;
        compare(
            Limit::WorkGroup,
            items,
            allowed,
            grouped,
            format!("a work-group of {} has {{}} items", sides(local)),
            None,
        );
        for (side, allowed) in local.iter().zip(limits.work_group_sides.into_iter().flatten()) {
            compare(
                Limit::WorkGroup,
                *side as u64,
                Some(allowed),
                grouped,
                "a side of the work-group is {} items long".into(),
                None,
            );
        }
    }
    for argument in plan.arguments.iter().filter(|argument| argument.is_memory()) {
        let name = &argument.parameter.name;
        let sides = [(plan.size[0], limits.image_width, "wide"), (plan.size[1], limits.image_height, "high")];
        for (side, allowed, way) in sides.into_iter().filter(|_| argument.channel.is_some()) {
            compare(
                Limit::Image,
                side.into(),
                allowed,
                grouped,
                format!("the image `{name}` is {{}} pixels {way}"),
                Some(argument),
            );
        }
        let allowed = limits
            .allocation_bytes
            .map(|allowed| allowed.min(MAX_BUFFER_BYTES as u64))
            .or(Some(MAX_BUFFER_BYTES as u64));
        compare(
            Limit::Allocation,
            argument.bytes() as u64,
            allowed,
            bytes,
            format!("the buffer `{name}` takes {{}}"),
            Some(argument),
        );
    }
    let largest = |space| in_space(space).max_by_key(|argument| argument.bytes());
    compare(
        Limit::Constant,
        total(Space::Constant),
        limits.constant_bytes,
        bytes,
        "the `__constant` arguments take {}".into(),
        largest(Space::Constant),
    );
    let local = total(Space::Local).saturating_add(plan.local_bytes);
    compare(
        Limit::Local,
        local,
        limits.local_bytes,
        bytes,
        "a work-group takes {} of `__local` memory".into(),
        largest(Space::Local),
    );
    if let Some(local) = plan
        .local
        .as_ref()
        .filter(|local| plan.global.iter().zip(*local).any(|(range, side)| !range.is_multiple_of(*side)))
    {
        let what =
            format!("a work-group of {} does not divide the range of {}", sides(local), sides(&plan.global));
        found.insert(0, Excess { limit: Limit::Division, what, allowed: None, argument: None });
    }
    found
}
