//! What people call things. Names are compared without case, underscores or a plural's `s`.

use super::Meaning::{self, *};
use crate::kernel::syntax::Syntax;

type Vocabulary = [(Meaning, &'static str)];

const LAUNCH: &Vocabulary = &[
    (Width, "width w xsize sizex resx xres resolutionx nx col column ncol numcol cols pitch stride dimx"),
    (Height, "height h ysize sizey resy yres resolutiony ny row nrow numrow dimy"),
    (Resolution, "resolution res size dim dimension"),
    (PixelCount, "pixelcount numpixel npixel totalpixel numelement elementcount numitem"),
    (Aspect, "aspect aspectratio"),
    (
        Frame,
        "frame framenumber framenum frameno framecount framecounter frameindex frameidx frameid currentframe \
             currentsample sampleindex sampleidx samplenumber sampleid pass passindex passnumber iteration numframe f",
    ),
    (Time, "time t ti elapsed elapsedtime second globaltime currenttime timesecond"),
    (Seed, "seed randomseed randseed rngseed random rand rnd hashedframenumber framehash"),
    (Depth, "depth maxdepth bounce maxbounce numbounce bouncecount raydepth maxraydepth pathdepth"),
    (
        SphereCount,
        "spherecount numsphere nsphere spherenum numberofsphere nbsphere spheresize spherescount spheresnum \
                   spheressize spherecnt numobject objectcount nobject ballcount numball nball numprimitive primitivecount scenesize",
    ),
    (Sky, "sky skycolor background backgroundcolor bgcolor"),
];

/// Names that mean the camera wherever they stand.
const CAMERA: &Vocabulary = &[
    (Eye, "eye eyepos eyeposition lookfrom origin viewpos"),
    (Target, "lookat"),
    (Forward, "forward viewdir lookdir"),
    (Right, "right"),
    (Up, "up vup"),
    (LowerLeft, "lowerleftcorner lowerleft bottomleft llc"),
    (Horizontal, "horizontal"),
    (Vertical, "vertical"),
    (Fov, "fov vfov fovy fieldofview"),
    (Aperture, "aperture lensradius apertureradius"),
    (FocusDistance, "focusdistance focusdist focaldistance focaldist"),
];

/// Names that mean the camera only as a part of it.
const WITHIN_CAMERA: &Vocabulary = &[
    (Eye, "orig o pos position p from location center"),
    (Target, "target at to"),
    (Forward, "dir direction d view front look fwd"),
    (Right, "u side"),
    (Up, "v"),
    (Backward, "w"),
    (SpanRight, "x cx"),
    (SpanUp, "y cy"),
    (LowerLeft, "corner"),
];

const SPHERE: &Vocabulary = &[
    (
        Center,
        "center centre pos position p origin o loc location centerradius centreradius posradius posrad geometry geom",
    ),
    (X, "x cx px posx centerx centrex"),
    (Y, "y cy py posy centery centrey"),
    (Z, "z cz pz posz centerz centrez"),
    (Radius, "radius radii radiuse rad r size"),
    (RadiusSquared, "radius2 rad2 r2 radiussquared sqradius radiussq"),
    (Color, "color colour col c albedo diffuse kd rgb rgba surfacecolor diffusecolor basecolor tint"),
    (Red, "red"),
    (Green, "green g"),
    (Blue, "blue b"),
    (Emission, "emission e emi emissive emit emittance emissioncolor ke"),
    (Material, "material mat materialtype mattype refl type reflt mtype kind surface"),
    (Roughness, "roughness fuzz fuzziness rough"),
    (Ior, "ior refidx eta refractiveindex refractionindex ir ri"),
    (Reflectivity, "reflectivity reflection reflect reflective mirror metallic metalness reflectance"),
    (Transparency, "transparency refraction refr transmission"),
];

/// Words that people put before a name without changing what it means.
const PREFIXES: [&str; 17] = [
    "image", "img", "im", "screen", "output", "out", "canvas", "window", "viewport", "render", "frame",
    "tex", "scene", "in", "i", "u", "k",
];

/// An argument named so is given `CHANNELS`, so a buffer that it indexes needs that many items to a pixel.
pub(super) const CHANNEL_WORDS: &str = "channel component bpp bytesperpixel";
pub(super) const CHANNELS: usize = 3;

/// Parts of enumerators' names, for diffuse, metal, glass and a lamp.
const MATERIALS: [&str; 4] =
    ["diff matte lambert", "spec mirror metal refl", "refr glass dielec transp", "emi light lamp"];

pub(super) fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// Whether `name` is one of the words in `list`.
pub(super) fn is_among(name: &str, list: &str) -> bool {
    let name = plain(name);
    list.split_whitespace()
        .any(|word| word == name || (word.len() > 1 && name.strip_suffix('s') == Some(word)))
}

/// Whether `name` has one of the words in `list` in it.
pub(super) fn mentions(name: &str, list: &str) -> bool {
    let name = plain(name);
    list.split_whitespace().any(|word| name.contains(word))
}

fn look_up(name: &str, vocabulary: &Vocabulary) -> Option<Meaning> {
    vocabulary.iter().find(|(_, list)| is_among(name, list)).map(|(meaning, _)| *meaning)
}

fn without_prefix(name: &str, prefixes: &[&str], vocabulary: &Vocabulary) -> Option<Meaning> {
    let name = plain(name);
    let stems = prefixes
        .iter()
        .filter_map(|prefix| name.strip_prefix(prefix).filter(|stem| stem.len() > 2 || prefix.len() > 2));
    [name.as_str()].into_iter().chain(stems).find_map(|stem| look_up(stem, vocabulary))
}

pub(super) fn of_launch(name: &str) -> Option<Meaning> {
    // One `iteration` counts launches; several `iterations` are a loop's length.
    let is_amount = is_among(name, "iteration pass") && plain(name).ends_with("ns");
    without_prefix(name, &PREFIXES, LAUNCH).filter(|_| !is_amount)
}

/// `src_stride` and `dstWidth`: the side of some buffer, all of which have the picture's size.
pub(super) fn of_side(name: &str) -> Option<Meaning> {
    let name = plain(name);
    let stem = ["src", "dst", "source", "dest", "input", "row"]
        .into_iter()
        .find_map(|prefix| name.strip_prefix(prefix))?;
    look_up(stem, &LAUNCH[..2])
}

pub(super) fn of_camera(name: &str, is_within_camera: bool) -> Option<Meaning> {
    let plain = plain(name);
    let stem = ["camera", "cam"].into_iter().find_map(|prefix| plain.strip_prefix(prefix));
    match (stem, is_within_camera) {
        (Some(""), _) => Some(Eye),
        (None, false) => look_up(name, CAMERA),
        (stem, _) => {
            look_up(stem.unwrap_or(name), CAMERA).or_else(|| look_up(stem.unwrap_or(name), WITHIN_CAMERA))
        }
    }
}

pub(super) fn of_sphere(name: &str) -> Option<Meaning> {
    without_prefix(
        name,
        &["spheres", "sphere", "sph", "material", "mat", "object", "obj", "ball", "surface", "m"],
        SPHERE,
    )
}

/// Which number of a vector a field's name picks.
pub(super) fn component(name: &str) -> Option<usize> {
    ["x r s0 red", "y g s1 green", "z b s2 blue", "w a s3 alpha"].iter().position(|list| is_among(name, list))
}

fn material_of(name: &str) -> Option<usize> {
    MATERIALS.iter().position(|list| mentions(name, list))
}

pub(super) fn names_materials(enumerators: &[(String, i64)]) -> bool {
    enumerators.iter().filter(|(name, _)| material_of(name).is_some()).count()
        >= enumerators.len().clamp(1, 2)
}

/// The source's numbers for diffuse, metal, glass and a lamp. What it lacks is drawn diffuse.
pub(super) fn material_numbers(syntax: &Syntax) -> [i64; 4] {
    let is_label = |(name, value): &(&str, f64)| {
        value.fract() == 0.0 && (0.0..16.0).contains(value) && !mentions(name, "max num count flag")
    };
    let loose: Vec<(String, i64)> =
        syntax.named_numbers().filter(is_label).map(|(name, value)| (name.into(), value as i64)).collect();
    let mut candidates = syntax.enums().iter().map(|list| &list[..]).chain([&loose[..]]);
    let Some(named) = candidates.find(|list| list.len() > 1 && names_materials(list)) else {
        return [0, 1, 2, 0];
    };
    let number =
        |kind| named.iter().find(|(name, _)| material_of(name) == Some(kind)).map(|(_, value)| *value);
    [0, 1, 2, 3].map(|kind| number(kind).or(number(0)).unwrap_or(0))
}

/// A value for a number that nothing explains. Zero would too often leave the picture blank.
pub(super) fn usual_value(name: &str, is_float: bool) -> f64 {
    let table = [
        ("pad dummy unused flag offset debug first start", 0.0),
        ("iter step", if is_float { 0.01 } else { 100.0 }),
        ("sample spp", 4.0),
        (CHANNEL_WORDS, CHANNELS as f64),
        ("gamma", 2.2),
        ("eps", 1e-3),
    ];
    match table.into_iter().find(|(list, _)| mentions(name, list)) {
        Some((_, value)) => value,
        None if is_float && is_among(name, "x0 y0 xmin ymin minx miny left bottom") => -1.5,
        None if is_float && is_among(name, "x1 y1 xmax ymax maxx maxy right top") => 1.5,
        None if !is_float && is_among(name, "x0 y0") => 0.0,
        None => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_however_they_are_written() {
        let cases = [
            ("imgWidth", Width),
            ("IMAGE_HEIGHT", Height),
            ("NUM_SPHERES", SphereCount),
            ("iTime", Time),
            ("frame_number", Frame),
        ];
        cases.into_iter().for_each(|(name, meaning)| assert_eq!(of_launch(name), Some(meaning), "{name}"));
        assert_eq!(["iterations", "gain"].map(of_launch), [None; 2]);
        assert_eq!(["material_colors", "radiuss"].map(of_sphere), [Some(Color), Some(Radius)]);
        assert_eq!([of_camera("cam_pos", false), of_camera("pos", false)], [Some(Eye), None]);
    }
}
