//! The `.scn` files of SmallptGPU, and their dialect from ocltoys.

use super::number::NumberReader;
use super::sphere::check_count;
use super::{Camera, Description, Material, Sky, Sphere};
use crate::files::{self, InputError};

/// Both programs give the image plane a height of pi/4 at unit distance, which makes this angle.
const FOV: f32 = 42.9;
const KEYWORDS: [&str; 6] = ["camera", "size", "sphere", "maxdepth", "defaultsigmas", "defaultsigmaa"];
const NO_FOG: &str = "raydiff has no fog, so the file's scattering and absorption are left out";

#[derive(Default)]
struct Reader {
    scene: Description,
    numbers: NumberReader,
    /// Only ocltoys has the lines about depth and fog, and it puts the material before the colour.
    is_ocltoys: bool,
    /// The count that `size` promises, and its line.
    promised: Option<(usize, usize)>,
}

pub(super) fn parse(text: &str) -> Result<Description, InputError> {
    let mut reader = Reader::default();
    for (line, content) in (1..).zip(text.lines()) {
        reader.read_line(line, content).map_err(|cause| InputError::at_line(line, cause))?;
    }
    let found = reader.scene.spheres.len();
    match reader.promised {
        None => {
            Err(InputError::at_line(1, "no `size` line: a .scn file has `camera`, `size` and `sphere` lines"))
        }
        Some((count, line)) if count != found => Err(InputError::at_line(
            line,
            format!("`size` promises {count} spheres, but the file has {found}"),
        )),
        Some(_) => Ok(Description { sky: Some(Sky::BLACK), ..reader.scene }),
    }
}

impl Reader {
    fn read_line(&mut self, line: usize, content: &str) -> Result<(), String> {
        let content = content.split('#').next().unwrap_or("");
        let mut words =
            content.split(|c: char| c.is_whitespace() || c == ';').filter(|word| !word.is_empty());
        let Some(keyword) = words.next().map(str::to_lowercase) else { return Ok(()) };
        if !KEYWORDS.contains(&keyword.as_str()) {
            let has_begun = self.scene.camera.is_some() || self.promised.is_some();
            let is_misspelt =
                files::nearest(&keyword, &KEYWORDS).is_some() && words.all(|w| self.numbers.read(w).is_ok());
            // Anything else above the first keyword is a title.
            return if has_begun || is_misspelt {
                Err(files::unknown("keyword", &keyword, &KEYWORDS))
            } else {
                Ok(())
            };
        }
        let numbers = words.map(|word| self.numbers.read(word)).collect::<Result<Vec<f32>, _>>()?;
        match (keyword.as_str(), numbers.as_slice()) {
            ("camera", &[x, y, z, at_x, at_y, at_z]) => {
                let camera = Camera::looking([x, y, z], [at_x, at_y, at_z], FOV);
                camera.validate()?;
                self.scene.camera = Some(camera);
            }
            ("camera", _) => return Err(format!("`camera` takes 6 numbers, not {}", numbers.len())),
            ("sphere", _) => {
                let sphere = self.read_sphere(&numbers)?;
                self.scene.add(sphere)?;
            }
            ("size", &[count]) if count >= 0.0 && count.fract() == 0.0 => {
                check_count(count as usize)?;
                self.promised = Some((count as usize, line));
            }
            ("size", _) => return Err("`size` takes one whole number".into()),
            ("maxdepth", [_]) => {
                self.is_ocltoys = true;
                self.scene.note("`maxdepth` is not used: depth is a setting in raydiff (--depth)");
            }
            (_, &[density]) => {
                self.is_ocltoys = true;
                self.note_fog(&[density]);
            }
            _ => return Err(format!("`{keyword}` takes one number, not {}", numbers.len())),
        }
        Ok(())
    }

    fn read_sphere(&mut self, numbers: &[f32]) -> Result<Sphere, String> {
        let wrong_count = || format!("`sphere` takes 11 numbers, not {}", numbers.len());
        let (&[radius, x, y, z, e_red, e_green, e_blue, a, b, c, d], extra) =
            numbers.split_first_chunk().ok_or_else(wrong_count)?;
        let (kind, color) = if self.is_ocltoys { (a, [b, c, d]) } else { (d, [a, b, c]) };
        let material = match (self.is_ocltoys, kind, extra) {
            (_, 0.0, []) => Material::Diffuse,
            (_, 1.0, []) => Material::MIRROR,
            (false, 2.0, []) => Material::GLASS,
            (false, _, []) => {
                return Err(format!("material {kind} is not 0 (diffuse), 1 (mirror) or 2 (glass)"));
            }
            (false, ..) => return Err(wrong_count()),
            (true, 2.0, &[ior, scattering, absorption]) => {
                self.note_fog(&[scattering, absorption]);
                Material::Glass { ior }
            }
            (true, 3.0..=5.0, _) if kind.fract() == 0.0 && (1..=4).contains(&extra.len()) => {
                self.stand_in(kind, extra)
            }
            (true, 0.0 | 1.0 | 2.0 | 3.0 | 4.0 | 5.0, _) => {
                return Err(format!("{} numbers do not fit a sphere of material {kind}", numbers.len()));
            }
            (true, ..) => return Err(format!("material {kind} is not one of 0 to 5")),
        };
        Ok(Sphere::new([x, y, z], radius, color, material).emitting([e_red, e_green, e_blue]))
    }

    /// The nearest thing to one of ocltoys's translucent (3), glossy (4) or both (5) materials.
    fn stand_in(&mut self, kind: f32, extra: &[f32]) -> Material {
        if kind != 4.0 {
            self.scene.note("raydiff has no translucent material, so those spheres are opaque");
            self.note_fog(&extra[extra.len().saturating_sub(2)..]);
        }
        if kind == 3.0 {
            return Material::Diffuse;
        }
        self.scene.note("raydiff has no glossy material, so those spheres are rough metal");
        Material::Metal { roughness: 0.25 }
    }

    fn note_fog(&mut self, densities: &[f32]) {
        if densities.iter().any(|density| *density != 0.0) {
            self.scene.note(NO_FOG);
        }
    }
}
