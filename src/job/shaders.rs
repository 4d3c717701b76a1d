macro_rules! shaders {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../shaders/", $name)))),*] };
}

/// The built-in tracer's files, the main one first.
pub(crate) const SHADERS: [(&str, &str); 9] = shaders![
    "tracer.cl",
    "camera.cl",
    "intersect.cl",
    "light.cl",
    "material.cl",
    "math.cl",
    "path.cl",
    "random.cl",
    "types.cl"
];
