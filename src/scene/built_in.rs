use super::Scene;

pub(crate) const DEFAULT_SCENE: &str = "studio";

/// Each built-in scene's name and TOML.
pub(crate) const BUILT_IN: [(&str, &str); 4] = [
    ("studio", include_str!("../../assets/scenes/studio.toml")),
    ("field", include_str!("../../assets/scenes/field.toml")),
    ("cornell", include_str!("../../assets/scenes/cornell.toml")),
    ("overlap", include_str!("../../assets/scenes/overlap.toml")),
];

pub(crate) fn built_in(name: &str) -> Option<Scene> {
    let (_, text) = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(Scene::from_toml(text).expect("the tests load every built-in scene"))
}
