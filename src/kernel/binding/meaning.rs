use serde::{Deserialize, Serialize};

/// What a number or a vector stands for. The order groups them: the launch, the camera, a sphere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub(crate) enum Meaning {
    /// A number of your own
    Number,
    /// Nothing: padding
    Zero,
    /// The picture's width
    Width,
    /// The picture's height
    Height,
    /// Its width and its height
    Resolution,
    /// Its width times its height
    PixelCount,
    /// Its width over its height
    Aspect,
    /// Counts the launches
    Frame,
    /// Seconds, at 60 launches to one
    Time,
    /// A new random integer for each launch
    Seed,
    /// The job's path depth
    Depth,
    /// How many spheres are passed
    SphereCount,
    /// The sky's colour at the horizon
    Sky,
    /// Where the camera is
    Eye,
    /// What it looks at
    Target,
    /// The unit vector that it looks along
    Forward,
    /// The opposite of forward
    Backward,
    /// Its unit vector to the right
    Right,
    /// Its unit vector upwards
    Up,
    /// Right, as long as the view is wide at a distance of 1
    SpanRight,
    /// Up, as long as the view is high at a distance of 1
    SpanUp,
    /// The lower left corner of the plane in focus
    LowerLeft,
    /// That plane's lower edge, from left to right
    Horizontal,
    /// That plane's left edge, upwards
    Vertical,
    /// The vertical field of view, in degrees
    Fov,
    /// The same in radians
    FovRadians,
    /// The lens's radius
    Aperture,
    /// From the camera to its target
    FocusDistance,
    /// A sphere's centre, and its radius if there is a fourth number
    Center,
    /// Its centre's x
    X,
    /// Its centre's y
    Y,
    /// Its centre's z
    Z,
    /// Its radius
    Radius,
    /// Its radius, squared
    RadiusSquared,
    /// Its colour
    Color,
    /// Its colour's red
    Red,
    /// Its colour's green
    Green,
    /// Its colour's blue
    Blue,
    /// The light that it gives off
    Emission,
    /// Its material, by the kernel's own numbering
    Material,
    /// Its metal's roughness
    Roughness,
    /// Its glass's index of refraction
    Ior,
    /// 1 if it is metal, else 0
    Reflectivity,
    /// 1 if it is glass, else 0
    Transparency,
}

impl Meaning {
    pub(crate) fn is_of_camera(self) -> bool {
        (Self::Eye..Self::Center).contains(&self)
    }

    pub(crate) fn is_of_sphere(self) -> bool {
        self >= Self::Center
    }

    pub(super) fn is_vector(self) -> bool {
        (Self::Sky..Self::Fov).contains(&self)
            || [Self::Resolution, Self::Center, Self::Color, Self::Emission].contains(&self)
    }
}
