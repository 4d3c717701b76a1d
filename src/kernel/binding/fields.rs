//! Guesses what a scalar argument, or each field of a struct, stands for.

use super::layout::Leaf;
use super::{Binder, Field, Layout, Meaning, Parameter, names};
use crate::kernel::Given;

impl Binder<'_> {
    /// The fields of a buffer that holds something for each sphere, if this is one.
    pub(super) fn sphere_fields(&self, parameter: &Parameter, layout: &Layout) -> Option<Vec<Field>> {
        let fields = self.fields(parameter, layout, true);
        let has = |meanings: &[Meaning]| fields.iter().any(|field| meanings.contains(&field.meaning));
        let is_named_so =
            names::mentions(&format!("{} {}", parameter.name, parameter.type_name), "sphere ball");
        let is_whole = has(&[Meaning::Center, Meaning::X])
            && (is_named_so || has(&[Meaning::Radius, Meaning::RadiusSquared]));
        let is_part = self.has_scene() && fields.iter().any(|field| field.meaning.is_of_sphere());
        let is_something_else = names::mentions(
            &format!("{} {}", parameter.name, parameter.type_name),
            "light lamp cam plane tri box node mesh",
        );
        ((is_whole || (is_part && !has(&[Meaning::Center, Meaning::X])) || (is_part && !layout.is_struct()))
            && !is_something_else)
            .then_some(fields)
    }

    pub(super) fn fields(&self, parameter: &Parameter, layout: &Layout, are_spheres: bool) -> Vec<Field> {
        let field = |leaf: &Leaf| {
            let key = parameter.key(leaf);
            let path: Vec<&str> = key.split('.').collect();
            let member = path
                .iter()
                .find(|part| names::mentions(part, "sphere"))
                .and_then(|part| part.split(['[', ']']).nth(1)?.parse().ok());
            let is_sphere = member.is_some()
                || (are_spheres && !layout.leaves.iter().any(|leaf| leaf.path.contains("].")));
            let component = path
                .last()
                .filter(|_| leaf.lanes == 1 && path.len() > 1)
                .and_then(|last| names::component(last));
            // `camera.eye` speaks for `camera.eye.x` and its like.
            let of_vector =
                key.rsplit_once('.').zip(component).and_then(|((vector, _), _)| self.question.given(vector));
            let field = match (self.question.given(&key), of_vector) {
                (Some(Given::Numbers(numbers)), _) => Field::fixed(numbers.clone()),
                (Some(Given::Meaning(meaning)), _) | (None, Some(Given::Meaning(meaning))) => Field {
                    component: component.filter(|_| meaning.is_vector()).unwrap_or(0),
                    ..Field::of(*meaning)
                },
                (None, Some(Given::Numbers(numbers))) => {
                    Field::fixed(vec![numbers.get(component.unwrap_or(0)).copied().unwrap_or(0.0)])
                }
                _ if is_light(parameter, layout) => light_field(&path, leaf),
                _ if is_sphere => sphere_field(&path, leaf, layout),
                _ => self.other_field(parameter, &path, leaf),
            };
            Field { sphere: member, ..field }
        };
        layout.leaves.iter().map(field).collect()
    }

    fn other_field(&self, parameter: &Parameter, path: &[&str], leaf: &Leaf) -> Field {
        let (name, component, is_vector) = subject(path, leaf);
        let is_in_camera = path.len() > 1 && is_camera(parameter)
            || path[..path.len() - 1].iter().any(|part| names::mentions(part, "cam"));
        let is_axis = leaf.lanes >= 3 && names::is_among(name, "u v w");
        let split =
            name.char_indices().last().filter(|_| !is_vector).and_then(|(at, _)| {
                Some((&name[..at], names::component(&name[at..]).filter(|axis| *axis < 3)?))
            });
        let whole =
            [names::of_camera(name, is_in_camera || is_axis), names::of_launch(name), names::of_side(name)]
                .into_iter()
                .flatten();
        let suits = |meaning: &Meaning| match meaning {
            // As floats these are an angle, a colour and a focal length.
            _ if leaf.scalar.is_float() && names::is_among(name, "pitch stride col row") => false,
            Meaning::Fov => true,
            Meaning::Time => leaf.scalar.is_float() || name.len() > 2,
            Meaning::Width | Meaning::Height | Meaning::Depth if leaf.scalar.is_float() => {
                name.len() > 1 && *meaning != Meaning::Depth
            }
            _ => meaning.is_vector() == is_vector,
        };
        // `cam_x`, `cam_y` and `cam_z` are one vector.
        let part = split.and_then(|(stem, axis)| {
            Some((names::of_camera(stem, false).filter(|meaning| meaning.is_vector())?, axis))
        });
        match whole.into_iter().find(suits).map(|meaning| (meaning, component)).or(part) {
            Some((Meaning::Fov, _)) if !self.habits.converts_degrees() => Field::of(Meaning::FovRadians),
            Some((meaning, component)) => Field { component, ..Field::of(meaning) },
            None if leaf.lanes == 16 => {
                Field::fixed((0..16).map(|index| f64::from(index % 5 == 0)).collect())
            }
            None => Field::fixed(vec![names::usual_value(name, leaf.scalar.is_float()); leaf.lanes.min(16)]),
        }
    }
}

pub(super) fn is_camera(parameter: &Parameter) -> bool {
    names::mentions(&parameter.name, "cam") || names::mentions(&parameter.type_name, "cam")
}

pub(super) fn is_light(parameter: &Parameter, layout: &Layout) -> bool {
    layout.is_struct() && !layout.leaves.is_empty() && names::mentions(&parameter.type_name, "light lamp")
}

/// One white light, high up and to the front.
fn light_field(path: &[&str], leaf: &Leaf) -> Field {
    let (name, component, is_vector) = subject(path, leaf);
    let numbers = match names::of_sphere(name) {
        Some(Meaning::Center) => [10.0, 20.0, 10.0, 0.0],
        _ if is_vector && names::mentions(name, "dir") => [-0.4, -0.82, -0.4, 0.0],
        _ => [if leaf.scalar.is_float() { 1.0 } else { 0.0 }; 4],
    };
    Field::fixed(numbers.into_iter().skip(component).take(leaf.lanes).collect())
}

/// The name that a leaf goes by, which of its numbers the leaf is, and whether that is a vector: `pos.y` is `pos`, 1.
fn subject<'a>(path: &[&'a str], leaf: &Leaf) -> (&'a str, usize, bool) {
    match path {
        [.., parent, last]
            if leaf.lanes == 1 && names::component(last).is_some() && !names::is_among(last, "w") =>
        {
            (parent, names::component(last).unwrap_or(0), true)
        }
        [.., last] => (last, 0, leaf.lanes > 1),
        [] => ("", 0, false),
    }
}

fn sphere_field(path: &[&str], leaf: &Leaf, layout: &Layout) -> Field {
    let last = path.last().copied().unwrap_or("");
    let (name, component, is_vector) = subject(path, leaf);
    let has_sibling = |list: &str| {
        layout.leaves.iter().flat_map(|other| other.path.split('.')).any(|part| names::is_among(part, list))
    };
    let has_named = |meaning| {
        layout
            .leaves
            .iter()
            .flat_map(|other| other.path.split('.'))
            .any(|part| part.len() > 1 && names::of_sphere(part) == Some(meaning))
    };
    let reds = layout.leaves.iter().filter(|other| other.path.rsplit('.').next() == Some("r")).count();
    let of_vector = names::of_sphere(name).filter(|meaning| is_vector && meaning.is_vector());
    let meaning = match (of_vector, names::of_sphere(last)) {
        _ if leaf.is_material => Meaning::Material,
        // Beside a `color`, `c` is the centre.
        (Some(Meaning::Color), _)
            if name == "c"
                && (has_named(Meaning::Color) || !has_sibling("p o pos position center centre")) =>
        {
            Meaning::Center
        }
        (Some(meaning), _) => meaning,
        (_, Some(Meaning::Radius)) if names::plain(last) == "r" && has_sibling("g") && reds == 1 => {
            Meaning::Red
        }
        (_, Some(Meaning::Material)) if leaf.scalar.is_float() => Meaning::Reflectivity,
        (_, Some(Meaning::Material)) if names::mentions(last, "id index") => Meaning::Zero,
        (_, Some(meaning)) => meaning,
        // A bare `float4` is a centre and a radius.
        _ if leaf.lanes == 4 && path.len() == 1 && names::mentions(last, "sphere ball") => Meaning::Center,
        _ if names::mentions(last, "shin exponent") => return Field::fixed(vec![32.0]),
        _ => Meaning::Zero,
    };
    Field { component: if of_vector.is_some() { component } else { 0 }, ..Field::of(meaning) }
}
