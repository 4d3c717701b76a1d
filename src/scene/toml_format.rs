//! raydiff's own scene format.

use std::fmt::Write;

use super::sphere::{LARGEST, within};
use super::{Camera, Description, Material, Projection, Sky, Sphere, World};
use crate::files::{InputError, Table, Value};

pub(super) fn parse(text: &str) -> Result<Description, InputError> {
    Table::parse(text, |top| {
        let [camera, sky, spheres] = top.fields(["camera", "sky", "sphere"])?;
        if camera.or(sky).or(spheres).is_none() {
            return Err(InputError::new("is empty: a scene needs a [[sphere]], a [sky] or a [camera]"));
        }
        let mut scene = Description {
            camera: camera.map(|camera| read_camera(camera.table()?)).transpose()?,
            sky: sky.map(|sky| read_sky(sky.table()?)).transpose()?,
            ..Description::default()
        };
        let list = |spheres: Value<'_>| spheres.error("is a list: write [[sphere]], with two brackets");
        for entry in spheres.map_or(Ok(Vec::new()), |spheres| spheres.list().map_err(|_| list(spheres)))? {
            let table = entry.table()?;
            let sphere = read_sphere(table, &mut scene)?;
            scene.add(sphere).map_err(|cause| table.error(cause))?;
        }
        Ok(scene)
    })
}

fn read_camera(table: Table<'_>) -> Result<Camera, InputError> {
    let [from, at, up, fov, orthographic, aperture] =
        table.fields(["from", "at", "up", "fov", "orthographic", "aperture"])?;
    let from = from.ok_or_else(|| table.error("[camera] needs `from`"))?.array()?;
    let mut camera = Camera::looking(from, at.map_or(Ok([0.0; 3]), Value::array)?, Camera::DEFAULT_FOV);
    camera.up = up.map_or(Ok(camera.up), Value::array)?;
    camera.aperture = aperture.map_or(Ok(0.0), Value::number)?;
    camera.projection = match (fov, orthographic) {
        (Some(_), Some(second)) => return Err(second.error("and `fov` exclude each other")),
        (Some(fov), None) => Projection::Fov(fov.number()?),
        (None, Some(height)) => Projection::Orthographic(height.number()?),
        (None, None) => camera.projection,
    };
    camera.validate().map_err(|cause| table.error(cause))?;
    Ok(camera)
}

fn read_sky(table: Table<'_>) -> Result<Sky, InputError> {
    let sky = match table.fields(["color", "horizon", "zenith"])? {
        [Some(color), None, None] => Sky::uniform(color.array()?),
        [None, Some(horizon), Some(zenith)] => Sky { horizon: horizon.array()?, zenith: zenith.array()? },
        _ => return Err(table.error("[sky] needs either `color`, or both `horizon` and `zenith`")),
    };
    within("the sky's colour", &[sky.horizon, sky.zenith].concat(), 0.0, LARGEST)
        .map_err(|cause| table.error(cause))?;
    Ok(sky)
}

fn read_sphere(table: Table<'_>, scene: &mut Description) -> Result<Sphere, InputError> {
    let [center, radius, material, color, emission, mut roughness, mut ior] =
        table.fields(["center", "radius", "material", "color", "emission", "roughness", "ior"])?;
    let mut material = match material {
        Some(name) => Material::named(name.text()?).map_err(|cause| name.located(cause))?,
        None => Material::Diffuse,
    };
    match &mut material {
        Material::Diffuse => {}
        Material::Metal { roughness: value } => {
            *value = roughness.take().map_or(Ok(*value), Value::number)?;
        }
        Material::Glass { ior: value } => *value = ior.take().map_or(Ok(*value), Value::number)?,
    }
    for (unused, owner) in [(roughness, "metal"), (ior, "glass")] {
        if let Some(unused) = unused {
            scene.note(format!("`{}` has no effect on a sphere that is not {owner}", unused.key));
        }
    }
    let center = center.ok_or_else(|| table.error("this sphere needs a `center`"))?;
    let radius = radius.ok_or_else(|| table.error("this sphere needs a `radius`"))?;
    // Checked key by key, so that an error gives the line of the value at fault.
    let mut sphere = Sphere::new([0.0; 3], 1.0, Sphere::DEFAULT_COLOR, material);
    sphere.validate().map_err(|cause| table.error(cause))?;
    let check = |sphere: &Sphere, value: Value<'_>| sphere.validate().map_err(|cause| value.located(cause));
    sphere.center = center.array()?;
    check(&sphere, center)?;
    sphere.radius = radius.number()?;
    check(&sphere, radius)?;
    if let Some(color) = color {
        sphere.color = color.array()?;
        check(&sphere, color)?;
    }
    if let Some(emission) = emission {
        sphere.emission = emission.array()?;
        check(&sphere, emission)?;
    }
    Ok(sphere)
}

/// Writes a scene that reads back to the same bits.
pub(crate) fn to_toml(world: &World, camera: &Camera) -> String {
    let mut text = String::new();
    write_scene(&mut text, world, camera).expect("writing to a string cannot fail");
    text
}

fn write_scene(out: &mut String, world: &World, camera: &Camera) -> std::fmt::Result {
    writeln!(out, "[camera]\nfrom = {:?}\nat = {:?}\nup = {:?}", camera.from, camera.at, camera.up)?;
    match camera.projection {
        Projection::Fov(degrees) => writeln!(out, "fov = {degrees:?}")?,
        Projection::Orthographic(height) => writeln!(out, "orthographic = {height:?}")?,
    }
    writeln!(out, "aperture = {:?}\n\n[sky]", camera.aperture)?;
    match world.sky {
        Sky { horizon, zenith } if horizon == zenith => writeln!(out, "color = {horizon:?}")?,
        Sky { horizon, zenith } => writeln!(out, "horizon = {horizon:?}\nzenith = {zenith:?}")?,
    }
    for sphere in &world.spheres {
        writeln!(out, "\n[[sphere]]\ncenter = {:?}\nradius = {:?}", sphere.center, sphere.radius)?;
        match sphere.material() {
            Material::Diffuse => {}
            Material::Metal { roughness } => {
                writeln!(out, "material = \"metal\"\nroughness = {roughness:?}")?;
            }
            Material::Glass { ior } => writeln!(out, "material = \"glass\"\nior = {ior:?}")?,
        }
        writeln!(out, "color = {:?}", sphere.color)?;
        if sphere.emits() {
            writeln!(out, "emission = {:?}", sphere.emission)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{damage::try_damaged, decode};
    use crate::scene::{BUILT_IN, Scene, built_in, csv_format, scn_format};

    type Parser = fn(&str) -> Result<Description, InputError>;

    /// Whatever a reader makes of a damaged file, an error is within it, and a scene can be saved.
    fn assert_sturdy(parse: Parser, good: &str) {
        assert!(parse(good).is_ok());
        try_damaged(good.as_bytes(), |bytes| {
            let Ok(text) = decode(bytes) else { return };
            match parse(&text).map(Scene::from) {
                Err(error) => {
                    assert!(error.line.is_none_or(|line| line <= text.lines().count() + 1), "{error}");
                }
                Ok(scene) => {
                    let again = Scene::from_toml(&to_toml(&scene.world, &scene.camera)).unwrap();
                    assert_eq!((&again.world.spheres, again.camera), (&scene.world.spheres, scene.camera));
                }
            }
        });
    }

    #[test]
    fn damaged_toml_gives_an_error_or_a_scene_that_saves() {
        let sphere =
            "[[sphere]]\ncenter = [1, -2, 0.5]\nradius = 2\ncolor = [1, 0, 0]\nemission = [0, 0, 9]\n";
        let glass = "[[sphere]]\ncenter = [0, 0, 0]\nradius = 1e3\nmaterial = \"glass\"\nior = 1.3\n";
        assert_sturdy(
            parse,
            &format!("camera = {{ from = [0, 1, 5], fov = 30 }}\nsky.color = [1, 1, 1]\n{sphere}"),
        );
        assert_sturdy(parse, &format!("{sphere}{glass}"));
    }

    #[test]
    fn damaged_csv_gives_an_error_or_a_scene_that_saves() {
        assert_sturdy(
            csv_format::parse,
            "A title\nx,y,z,radius,r,g,b\n1,2,3,0.5,255,0,9\n\"-1,000.5\",0,0,2,,,\n",
        );
        assert_sturdy(csv_format::parse, "X;Y;Z;R;Material\r\n1,5;2;999999999999;3;glass\r\n0;0;0;9e11;\r\n");
    }

    #[test]
    fn damaged_scn_gives_an_error_or_a_scene_that_saves() {
        assert_sturdy(scn_format::parse, "camera 0 1 6 0 0 0\nsize 1\nsphere 1 0 0 0 9 9 9 .5 .5 .5 2\n");
        let spheres = "sphere 1 0 0 0 0 0 0 2 1 1 1 1.5 0 0\nsphere 2 3 0 0 0 0 0 5 1 1 1 9 0.5 0 0\n";
        assert_sturdy(scn_format::parse, &format!("maxdepth 6\ndefaultsigmas 0.1\nsize 2\n{spheres}"));
    }

    #[test]
    fn every_built_in_scene_survives_saving() {
        for (name, _) in BUILT_IN {
            let scene = built_in(name).unwrap();
            let again = Scene::from_toml(&to_toml(&scene.world, &scene.camera)).unwrap();
            assert_eq!((again.world, again.camera), (scene.world, scene.camera), "{name}");
            assert_eq!(scene.notes, [""; 0], "{name}");
        }
    }
}
