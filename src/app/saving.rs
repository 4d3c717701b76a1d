//! Exports: what is saved is fixed when it is asked for, and written in the background.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::Context;

use super::App;
use super::dialog::{self, Answer};
use crate::export::{self, Results};
use crate::files::{self, SaveError};
use crate::job::{Picture, Size};
use crate::kernel::LaunchFile;
use crate::lineup::LaneId;
use crate::scene;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Export {
    Window,
    Sheet,
    Picture(LaneId),
    Capture(LaneId),
    Scene,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Destination {
    Ask,
    /// The pictures folder, or else the working one.
    Usual,
}

/// A screenshot that waits for the menu that asked for it to disappear.
pub(super) struct DueScreenshot {
    destination: Destination,
    frames_left: u32,
}

fn usual_path(stem: &str, extension: &str) -> PathBuf {
    let folder =
        dirs::picture_dir().filter(|folder| folder.is_dir()).or_else(|| std::env::current_dir().ok());
    dialog::unused(&folder.unwrap_or_default().join(stem), extension)
}

impl App {
    pub(super) fn save(&mut self, export: Export, destination: Destination) {
        let (session, document) = (&self.session, self.session.document.clone());
        match export {
            Export::Window => self.screenshot = Some(DueScreenshot { destination, frames_left: 2 }),
            Export::Sheet => {
                let results = self.results();
                self.write("sheet", "png", destination, |path| {
                    export::save_png(path, &results.compared().sheet())
                });
            }
            Export::Scene => {
                let camera = session.settings.camera;
                self.write("scene", "toml", destination, move |path| {
                    files::write(path, scene::to_toml(&document.scene.world, &camera).as_bytes())
                });
            }
            Export::Picture(id) | Export::Capture(id) => {
                let Some(lane) = session.lineup.lane(id) else { return };
                let (device, status, stops) = (lane.device.clone(), lane.status(), self.inspection.exposure);
                let is_capture = export == Export::Capture(id);
                let newest = if is_capture { status.snapshot() } else { status.frame.as_ref() };
                let Some(frame) = newest.filter(|frame| !frame.is_preview).cloned() else {
                    return self.notices.warn(format!("{} has no picture to save yet.", device.label()));
                };
                self.write(
                    &device.label(),
                    if is_capture { "exr" } else { "png" },
                    destination,
                    move |path| match is_capture {
                        true => {
                            export::save_capture(path, &frame, &device, status.build.as_deref(), &document)
                        }
                        false => export::save_png(path, &frame.picture.exposed(stops)),
                    },
                );
            }
        }
    }

    pub(super) fn save_launch(&mut self) {
        let Some(file) = self.session.document.kernel().cloned() else {
            return self.notices.tell("No kernel is open, so there is no launch to save.");
        };
        let (path, scene) = (file.launch_path(), self.session.document.scene_source.clone());
        if self.opener.problem.as_ref().is_some_and(|problem| problem.file.as_ref() == Some(&path)) {
            return self.notices.warn(format!(
                "{} has an error, and saving would replace what you wrote there. Mend it first.",
                path.display()
            ));
        }
        let launch = file.launch_with(&self.session.settings);
        self.background.run(
            move || LaunchFile { scene: file.name_for(&scene), ..launch }.save(&path).map(|()| path),
            |app, outcome| match outcome {
                Ok(path) => app.notices.tell(format!("Saved {}", path.display())),
                Err(error) => app.notices.warn(error.to_string()),
            },
        );
    }

    pub(super) fn take_due_screenshot(&mut self, ctx: &Context) {
        let Some(due) = &mut self.screenshot else { return };
        ctx.request_repaint();
        due.frames_left -= 1;
        let Some(DueScreenshot { destination, .. }) = self.screenshot.take_if(|due| due.frames_left == 0)
        else {
            return;
        };
        let courier = self.background.courier();
        ctx.request_screenshot(move |image: Arc<egui::ColorImage>| {
            let size = Size { width: image.width() as u32, height: image.height() as u32 };
            let save = move |path: &Path| {
                export::save_png(path, &Picture::new(size, bytemuck::pod_collect_to_vec(image.as_raw())))
            };
            courier.send(move |app| app.write("window", "png", destination, save));
        });
    }

    pub(super) fn copy_report(&self, ctx: &Context) {
        let (results, ctx) = (self.results(), ctx.clone());
        self.background.run(
            || results.compared().report(),
            move |app, report| {
                ctx.copy_text(report);
                app.notices.tell("The report is on the clipboard, as Markdown.");
            },
        );
    }

    fn results(&self) -> Results {
        let (session, lanes) = (&self.session, self.session.lanes());
        let reference = lanes.iter().position(|lane| lane.id == session.panes.reference()).unwrap_or(0);
        let mut results = Results::gather(
            &session.document,
            session.lineup.job(),
            &lanes,
            reference,
            self.inspection.tolerance,
        );
        results.findings = self.side.full_report();
        results.trace = self
            .inspection
            .trace
            .clone()
            .and_then(|traced| Some(((*traced.outcome?).clone().ok()?, traced.labels)));
        results
    }

    /// Finds a place for a file named after the document and `what`, has `save` write it, and says how that went.
    fn write(
        &self,
        what: &str,
        extension: &'static str,
        destination: Destination,
        save: impl FnOnce(&Path) -> Result<(), SaveError> + Send + 'static,
    ) {
        let name = self.session.document.name();
        let stem =
            format!("raydiff-{}-{what}", name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem));
        let stem = stem.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "-");
        let work = move || {
            let answer = (destination == Destination::Ask).then(|| dialog::save(&stem, extension));
            let (path, remark) = match answer {
                Some(Answer::Chosen(path)) => (path, ""),
                Some(Answer::Cancelled) => return None,
                Some(Answer::NoDialog) => (usual_path(&stem, extension), dialog::NONE_HERE),
                None => (usual_path(&stem, extension), ""),
            };
            Some(save(&path).map(|()| format!("Saved {}\n{remark}", path.display())))
        };
        self.background.run(work, |app, outcome| match outcome {
            Some(Ok(message)) => app.notices.tell(message.trim_end()),
            Some(Err(error)) => app.notices.warn(error.to_string()),
            None => {}
        });
    }
}
