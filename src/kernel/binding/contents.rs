//! The bytes that an argument is given.

use glam::{DVec3, Vec3};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Argument, Contents, Field, Meaning, Motion, Plan};
use crate::kernel::{BufferSpec, Colors, Fill, Given, LaunchFile, Scalar};
use crate::scene::{Camera, Material, Sphere, World, srgb};

const LAUNCHES_PER_SECOND: f64 = 60.0;
/// Fills a table that the scene is too small for: nothing can hit it.
const FAR_AWAY: [f32; 3] = [1e9; 3];

/// What a job gives a kernel to draw.
pub(crate) struct Inputs<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) launch: &'a LaunchFile,
    pub(crate) world: &'a World,
    pub(crate) camera: &'a Camera,
    pub(crate) depth: u32,
    pub(crate) seed: u32,
}

/// Counts launches from 0.
#[derive(Clone, Copy)]
pub(crate) struct Moment(pub(crate) u32);

impl Inputs<'_> {
    pub(crate) fn bytes(&self, argument: &Argument, moment: Moment) -> Vec<u8> {
        let mut bytes = vec![0; argument.bytes()];
        let items = bytes.chunks_exact_mut(argument.layout.bytes.max(1)).enumerate();
        let (scalars, name) = (argument.layout.scalars(), &argument.parameter.name);
        let spec = self.launch.buffer(name);
        let write_all = |items: std::iter::Enumerate<std::slice::ChunksExactMut<'_, u8>>,
                         value: &dyn Fn(usize, Scalar) -> f64| {
            for (item, bytes) in items {
                let numbered = (item * scalars.len()..).zip(&scalars);
                numbered.for_each(|(index, (offset, scalar))| {
                    scalar.write(value(index, *scalar), &mut bytes[*offset..]);
                });
            }
        };
        match (&argument.contents, spec.and_then(|spec| spec.file.as_ref())) {
            (Contents::Fields(_), _) => {
                items.for_each(|(item, bytes)| self.write_fields(argument, item, moment, bytes));
            }
            (Contents::Data, Some(file)) => {
                bytes.iter_mut().zip(file.bytes()).for_each(|(byte, given)| *byte = *given);
            }
            (Contents::Data, None) => {
                let values = match self.launch.args.get(name) {
                    Some(Given::Numbers(values) | Given::Buffer(BufferSpec { values: Some(values), .. })) => {
                        &values[..]
                    }
                    _ => &[],
                };
                write_all(items, &|index, _| values.get(index).copied().unwrap_or(0.0));
            }
            (Contents::Filled(fill), _) if *fill != Fill::Zero => {
                let (total, range) = (argument.count * scalars.len(), spec.and_then(|spec| spec.range));
                let stream = xxh3_64_with_seed(name.as_bytes(), self.seed.into());
                write_all(items, &|index, scalar| filled(*fill, range, scalar, [index, total], stream));
            }
            _ => {}
        }
        bytes
    }

    fn write_fields(&self, argument: &Argument, item: usize, moment: Moment, bytes: &mut [u8]) {
        for (leaf, field) in argument.fields() {
            let numbers = self.numbers(field, item, moment, leaf.scalar);
            for lane in 0..leaf.lanes {
                // One number fills a whole vector.
                let number = if let [only] = numbers[..] {
                    Some(only)
                } else {
                    numbers.get(field.component + lane).copied()
                };
                let slot = &mut bytes[leaf.offset + lane * leaf.scalar.bytes()..];
                // The members of a union overlap: one that means nothing must not erase another.
                number
                    .filter(|number| *number != 0.0)
                    .into_iter()
                    .for_each(|number| leaf.scalar.write(number, slot));
            }
        }
    }

    fn sphere_count(&self) -> usize {
        let members =
            self.plan.arguments.iter().flat_map(Argument::fields).filter_map(|(_, field)| field.sphere).max();
        let buffers = self
            .plan
            .arguments
            .iter()
            .filter(|argument| argument.has_scene())
            .map(|argument| argument.count)
            .min();
        let room = members.map(|last| last + 1).or(buffers).or(self.plan.sphere_limit);
        self.world.spheres.len().min(room.unwrap_or(usize::MAX))
    }

    fn numbers(&self, field: &Field, item: usize, Moment(launch): Moment, scalar: Scalar) -> Vec<f64> {
        let [width, height] = self.plan.size.map(f64::from);
        let is_levels = self.plan.colors == Colors::Levels || !scalar.is_float();
        let color = |color: [f32; 3]| match is_levels {
            true => srgb::to_pixel(color).map(f64::from).to_vec(),
            false => color.into_iter().chain([1.0]).map(f64::from).collect(),
        };
        let number = match field.meaning {
            Meaning::Number => return field.numbers.clone(),
            Meaning::Width => width,
            Meaning::Height => height,
            Meaning::Resolution => return vec![width, height],
            Meaning::PixelCount => width * height,
            Meaning::Aspect => width / height,
            Meaning::Frame => f64::from(launch + self.plan.first_frame),
            // Time stands still while samples of one moment are gathered.
            Meaning::Time
                if self.plan.motion == Motion::Accumulating
                    && self.plan.arguments.iter().any(|argument| argument.has(Meaning::Frame)) =>
            {
                0.0
            }
            Meaning::Time => f64::from(launch) / LAUNCHES_PER_SECOND,
            Meaning::Seed => filled(
                if scalar.is_float() { Fill::Random } else { Fill::Seeds },
                None,
                scalar,
                [launch as usize, 0],
                self.seed.into(),
            ),
            Meaning::Depth => self.depth.into(),
            Meaning::SphereCount => self.sphere_count() as f64,
            Meaning::Sky => return color(self.world.sky.horizon),
            meaning if meaning.is_of_camera() => return of_camera(self.camera, meaning, width / height),
            meaning if meaning.is_of_sphere() => {
                let absent = Sphere::new(FAR_AWAY, 0.0, [0.0; 3], Material::Diffuse);
                let sphere = self.world.spheres.get(field.sphere.unwrap_or(item)).unwrap_or(&absent);
                return self.of_sphere(sphere, meaning, &color);
            }
            _ => 0.0,
        };
        vec![number]
    }

    fn of_sphere(&self, sphere: &Sphere, meaning: Meaning, color: &dyn Fn([f32; 3]) -> Vec<f64>) -> Vec<f64> {
        let (kind, roughness, ior) = match sphere.material() {
            Material::Diffuse => (if sphere.emits() { 3 } else { 0 }, 0.0, 1.0),
            Material::Metal { roughness } => (1, roughness, 1.0),
            Material::Glass { ior } => (2, 0.0, ior),
        };
        // A kernel with one array for a material's parameter keeps glass's index there too.
        let has_ior = self.plan.arguments.iter().any(|argument| argument.has(Meaning::Ior));
        let number = match meaning {
            Meaning::Center => {
                return sphere.center.into_iter().chain([sphere.radius]).map(f64::from).collect();
            }
            Meaning::Color => return color(sphere.color),
            Meaning::Emission => return sphere.emission.map(f64::from).to_vec(),
            Meaning::X | Meaning::Y | Meaning::Z => sphere.center[meaning as usize - Meaning::X as usize],
            Meaning::Red | Meaning::Green | Meaning::Blue => {
                color(sphere.color)[meaning as usize - Meaning::Red as usize] as f32
            }
            Meaning::Radius => sphere.radius,
            Meaning::RadiusSquared => sphere.radius * sphere.radius,
            Meaning::Material => self.plan.materials[kind] as f32,
            Meaning::Roughness if kind == 2 && !has_ior => ior,
            Meaning::Roughness => roughness,
            Meaning::Ior => ior,
            Meaning::Reflectivity => f32::from(kind == 1),
            _ => f32::from(kind == 2),
        };
        vec![number.into()]
    }
}

fn of_camera(camera: &Camera, meaning: Meaning, aspect: f64) -> Vec<f64> {
    let (axes, distance, height) = (camera.axes(), camera.focus_distance(), camera.view_height());
    let [from, at] = [camera.from, camera.at].map(|point| Vec3::from(point).as_dvec3());
    let (horizontal, vertical) = (axes.right * height * aspect, axes.up * height);
    let fov = 2.0 * libm::atan(height / distance / 2.0);
    let vector: DVec3 = match meaning {
        Meaning::Eye => from,
        Meaning::Target => at,
        Meaning::Forward => axes.forward,
        Meaning::Backward => -axes.forward,
        Meaning::Right => axes.right,
        Meaning::Up => axes.up,
        Meaning::SpanRight => horizontal / distance,
        Meaning::SpanUp => vertical / distance,
        Meaning::LowerLeft => at - (horizontal + vertical) / 2.0,
        Meaning::Horizontal => horizontal,
        Meaning::Vertical => vertical,
        Meaning::Fov => return vec![fov.to_degrees()],
        Meaning::FovRadians => return vec![fov],
        Meaning::Aperture => return vec![camera.aperture.into()],
        _ => return vec![distance],
    };
    vector.to_array().to_vec()
}

fn filled(
    fill: Fill,
    range: Option<[f64; 2]>,
    scalar: Scalar,
    [index, total]: [usize; 2],
    stream: u64,
) -> f64 {
    let random = || (xxh3_64_with_seed(&(index as u64).to_le_bytes(), stream) >> 32) as f64 / 2f64.powi(32);
    let stretched = |fraction: f64, [low, high]: [f64; 2]| low + fraction * (high - low);
    match (fill, range) {
        (Fill::Zero, _) => 0.0,
        (Fill::One, _) => 1.0,
        (Fill::Ramp, None) if !scalar.is_float() => (index % 256) as f64,
        (Fill::Ramp, _) => {
            stretched(index as f64 / total.saturating_sub(1).max(1) as f64, range.unwrap_or([0.0, 1.0]))
        }
        // 24 bits, so that no float rounds up to the range's end.
        (Fill::Random, _) => stretched(
            (random() * 2f64.powi(24)).floor() / 2f64.powi(24),
            range.unwrap_or([0.0, if scalar.is_float() { 1.0 } else { 256.0 }]),
        ),
        (Fill::Seeds, _) => {
            stretched(random(), range.unwrap_or([2.0, scalar.range()[1].min(u32::MAX.into())])).floor()
        }
    }
}
