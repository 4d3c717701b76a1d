use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::sphere::{LARGEST, SMALLEST_LENGTH, Sphere, within};

/// Far enough to frame the largest scene.
const FARTHEST: f32 = 10.0 * LARGEST;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Camera {
    pub(crate) from: [f32; 3],
    pub(crate) at: [f32; 3],
    pub(crate) up: [f32; 3],
    pub(crate) projection: Projection,
    /// The lens's radius. The lens is focused on `at`.
    pub(crate) aperture: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Projection {
    /// The vertical field of view, in degrees.
    Fov(f32),
    /// The view's height.
    Orthographic(f32),
}

/// A camera's unit axes in the world.
pub(crate) struct Axes {
    pub(crate) right: DVec3,
    pub(crate) up: DVec3,
    pub(crate) forward: DVec3,
}

fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

impl Camera {
    pub(super) const DEFAULT_FOV: f32 = 40.0;

    pub(crate) fn looking(from: [f32; 3], at: [f32; 3], fov: f32) -> Self {
        Self { from, at, up: [0.0, 1.0, 0.0], projection: Projection::Fov(fov), aperture: 0.0 }
    }

    /// Looks at all the spheres, but for any so much larger than the rest that they must be scenery.
    pub(super) fn framing(spheres: &[Sphere]) -> Self {
        let mut radii: Vec<f32> = spheres.iter().map(|sphere| sphere.radius).collect();
        if radii.is_empty() {
            return Self::looking([0.0, 0.0, 1.0], [0.0; 3], Self::DEFAULT_FOV);
        }
        let median = *radii.select_nth_unstable_by((spheres.len() - 1) / 2, f32::total_cmp).1;
        let subjects = || spheres.iter().filter(|sphere| sphere.radius < 100.0 * median);
        let (low, high) = subjects().fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), sphere| {
            let (center, radius) = (wide(sphere.center), f64::from(sphere.radius));
            (low.min(center - radius), high.max(center + radius))
        });
        let middle = (low + high) / 2.0;
        let reach = subjects()
            .map(|sphere| wide(sphere.center).distance(middle) + f64::from(sphere.radius))
            .fold(middle.length() * 1e-5, f64::max);
        let distance = 1.05 * reach / libm::sin(f64::from(Self::DEFAULT_FOV).to_radians() / 2.0);
        let from = middle + distance * DVec3::new(0.0, 0.28, 0.96);
        Self::looking(from.as_vec3().into(), middle.as_vec3().into(), Self::DEFAULT_FOV)
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        within("the camera's position", &[self.from, self.at].concat(), -FARTHEST, FARTHEST)?;
        within("`up`", &self.up, -LARGEST, LARGEST)?;
        within("`aperture`", &[self.aperture], 0.0, LARGEST)?;
        match self.projection {
            Projection::Fov(degrees) => within("`fov`", &[degrees], 0.001, 179.0)?,
            Projection::Orthographic(height) => {
                within("`orthographic`", &[height], SMALLEST_LENGTH, LARGEST)?;
            }
        }
        if self.focus_distance() < f64::from(SMALLEST_LENGTH) {
            return Err("the camera looks at its own position: `from` and `at` must differ".into());
        }
        if wide(self.up).length() < f64::from(SMALLEST_LENGTH) {
            return Err("`up` must not be zero".into());
        }
        Ok(())
    }

    pub(crate) fn focus_distance(&self) -> f64 {
        wide(self.from).distance(wide(self.at))
    }

    /// The view's height where it is in focus. `libm` gives the same bits on every system.
    pub(crate) fn view_height(&self) -> f64 {
        match self.projection {
            Projection::Fov(fov) => {
                2.0 * self.focus_distance() * libm::tan(f64::from(fov).to_radians() / 2.0)
            }
            Projection::Orthographic(height) => f64::from(height),
        }
    }

    pub(crate) fn axes(&self) -> Axes {
        let forward = (wide(self.at) - wide(self.from)).normalize();
        // Looking along `up` leaves the roll open; then -z is up, or failing that y.
        let right = [wide(self.up).normalize(), DVec3::NEG_Z, DVec3::Y]
            .into_iter()
            .map(|up| forward.cross(up))
            .find(|right| right.length() > 1e-9)
            .map_or(DVec3::X, DVec3::normalize);
        Axes { right, up: right.cross(forward), forward }
    }

    /// Circles `at` by angles in radians, stopping short of the poles.
    pub(crate) fn orbit(&mut self, rightwards: f64, upwards: f64) {
        let (axes, pole) = (self.axes(), wide(self.up).normalize());
        let from_pole = (-axes.forward).angle_between(pole);
        let tilt = (from_pole - upwards).clamp(0.01, std::f64::consts::PI - 0.01) - from_pole;
        let turn = DQuat::from_axis_angle(pole, rightwards) * DQuat::from_axis_angle(axes.right, tilt);
        self.place(wide(self.at) + turn * (wide(self.from) - wide(self.at)), wide(self.at), self.projection);
    }

    /// Slides sideways, by fractions of the view's height.
    pub(crate) fn pan(&mut self, rightwards: f64, upwards: f64) {
        let axes = self.axes();
        let shift = (axes.right * rightwards + axes.up * upwards) * self.view_height();
        self.place(wide(self.from) + shift, wide(self.at) + shift, self.projection);
    }

    /// Makes what is in focus `factor` times as large.
    pub(crate) fn zoom(&mut self, factor: f64) {
        let (from, at) = (wide(self.from), wide(self.at));
        match self.projection {
            Projection::Fov(_) => self.place(at + (from - at) / factor, at, self.projection),
            Projection::Orthographic(height) => {
                self.place(from, at, Projection::Orthographic(height / factor as f32));
            }
        }
    }

    /// Moves there, unless the camera could not draw from there.
    fn place(&mut self, from: DVec3, at: DVec3, projection: Projection) {
        let moved = Self { from: from.as_vec3().into(), at: at.as_vec3().into(), projection, ..*self };
        if moved.validate().is_ok() {
            *self = moved;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orbiting_keeps_the_distance_and_never_flips() {
        let mut camera = Camera::looking([0.0, 0.0, 5.0], [0.0; 3], 40.0);
        camera.orbit(std::f64::consts::FRAC_PI_2, 0.0);
        assert!(wide(camera.from).distance(DVec3::new(5.0, 0.0, 0.0)) < 1e-5);
        camera.orbit(0.0, 10.0);
        assert!(camera.from[1] > 4.99 && camera.from[0] > 0.0);
        assert!((camera.focus_distance() - 5.0).abs() < 1e-5);
    }

    #[test]
    fn endless_zooming_leaves_a_valid_camera() {
        let mut camera = Camera::looking([1.0, 2.0, 5.0], [1.0, 2.0, 3.0], 40.0);
        for factor in [2.0, 0.5] {
            (0..500).for_each(|_| camera.zoom(factor));
            assert_eq!(camera.validate(), Ok(()));
        }
    }
}
