//! The window. This is the only module that knows egui, and its thread waits for nothing.

mod action;
mod background;
mod dialog;
mod inspection;
mod measuring;
mod menus;
mod notices;
mod opening;
mod panes;
mod remembered;
mod saving;
mod screen;
mod session;
mod sheets;
mod side;
mod stage;
mod theme;
mod toolbar;
mod view_bar;
mod watcher;
mod widget_dump;
mod widgets;

use std::sync::Arc;

use egui::{CentralPanel, Context, Panel, Ui};

use crate::device::{Catalog, Device};
use crate::document::Opened;
use action::Action;
use background::Background;
use inspection::Inspection;
use measuring::Measurements;
use notices::Notices;
use remembered::Memory;
use session::Session;

const LEAST_WINDOW: [f32; 2] = [900.0, 560.0];

/// Opens the window, with a pane for each of `devices`, and returns when it is closed.
pub(crate) fn run(opened: Opened, devices: Vec<Device>) -> Result<(), String> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let advice = "These commands need no window: raydiff devices, render, compare, check and bench.";
    if cfg!(target_os = "linux") && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
    {
        return Err(format!("there is no display to open the window on. {advice}"));
    }
    let (memory, complaint) = Memory::load();
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png"));
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("raydiff")
        .with_icon(icon.unwrap_or_default())
        .with_inner_size(memory.now.window_size())
        .with_min_inner_size(LEAST_WINDOW);
    // Dithering would put pixels on the screen that no device drew.
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let create = |creation: &eframe::CreationContext<'_>| {
        let mut app = App::new(&creation.egui_ctx, opened, devices, memory);
        complaint.into_iter().for_each(|complaint| app.notices.warn(complaint));
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    eframe::run_native("raydiff", options, Box::new(create))
        .map_err(|error| format!("cannot open the window on this display: {error}. {advice}"))
}

struct App {
    session: Session,
    measurements: Measurements,
    inspection: Inspection,
    stage: stage::Stage,
    side: side::SidePanel,
    sheets: sheets::Sheets,
    notices: Notices,
    memory: Memory,
    opener: opening::Opener,
    screenshot: Option<saving::DueScreenshot>,
    background: Background<Self>,
    title: String,
}

/// What every panel is handed: the state that panels share, and a way to ask for more than a change of it.
struct Shared<'a> {
    session: &'a mut Session,
    inspection: &'a mut Inspection,
    measurements: &'a Measurements,
    actions: &'a mut Vec<Action>,
}

impl Shared<'_> {
    /// The frame of this lane that was last compared; for the reference, with the lane in focus.
    fn compared(&self, lane: crate::lineup::LaneId) -> Option<Arc<crate::job::Frame>> {
        match lane == self.session.panes.reference() {
            true => self
                .inspection
                .focus(self.measurements)
                .map(|(_, measured)| Arc::clone(&measured.pair.reference)),
            false => self.measurements.of(lane).map(|measured| Arc::clone(&measured.pair.other)),
        }
    }
}

impl App {
    fn new(ctx: &Context, opened: Opened, devices: Vec<Device>, memory: Memory) -> Self {
        theme::install(ctx, memory.now.theme);
        widget_dump::install(ctx);
        let background = Background::<Self>::new(ctx);
        let courier = background.courier();
        std::thread::spawn(move || {
            let deliver = |catalog: Catalog| courier.send(move |app| app.take_catalog(catalog));
            deliver(Catalog::discover_reporting(|catalog| deliver(catalog.clone())));
        });
        let mut app = Self {
            session: Session::new(ctx, opened, devices, &memory.now),
            measurements: Measurements::default(),
            inspection: Inspection::new(memory.now.view),
            stage: stage::Stage::default(),
            side: side::SidePanel::default(),
            sheets: sheets::Sheets::default(),
            notices: Notices::default(),
            memory,
            opener: opening::Opener::new(background.courier()),
            screenshot: None,
            background,
            title: String::new(),
        };
        app.greet_document();
        app
    }

    fn take_catalog(&mut self, catalog: Catalog) {
        if catalog.is_complete && catalog.devices.is_empty() {
            self.notices
                .warn("No OpenCL device works, so only the CPU path can draw. The side panel says why.");
        }
        self.session.catalog = Arc::new(catalog);
    }

    fn panels(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let Self { session, inspection, measurements, memory, .. } = self;
        let shared = &mut Shared { session, inspection, measurements, actions };
        Panel::top("toolbar").frame(theme::bar(ui)).show(ui, |ui| toolbar::show(ui, shared, &mut memory.now));
        Panel::bottom("view bar").frame(theme::bar(ui)).show(ui, |ui| view_bar::show(ui, shared));
        let side = Panel::right("side").frame(theme::side(ui)).size_range(280.0..=ui.available_width() * 0.6);
        let side = side.default_size(memory.now.side_width()).show(ui, |ui| self.side.show(ui, shared));
        memory.now.side_panel = side.response.rect.width().round();
        side::launch_panel(ui, shared);
        let stage =
            CentralPanel::default().frame(theme::stage(ui)).show(ui, |ui| self.stage.show(ui, shared));
        self.sheets.show(ui, shared, stage.response.rect);
        self.notices.show(ui, stage.response.rect, self.opener.problem.as_ref());
    }

    fn retitle(&mut self, ctx: &Context) {
        let title = format!("{} - raydiff", crate::files::printable(&self.session.document.name()));
        if title != self.title {
            ctx.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        while let Some(delivery) = self.background.next() {
            delivery(self);
        }
        self.session.place_awaited_devices(ctx).into_iter().for_each(|remark| self.notices.tell(remark));
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let ctx = &ui.ctx().clone();
        let mut actions = Action::from_input(ctx);
        self.measurements.update(ctx, &self.session, self.inspection.tolerance);
        self.inspection.update(ctx, &self.session, &self.measurements);
        self.panels(ui, &mut actions);
        for action in actions {
            self.perform(ctx, action);
            ctx.request_repaint();
        }
        self.session.send_orders(self.inspection.exposure != 0.0);
        self.take_due_screenshot(ctx);
        self.retitle(ctx);
        self.memory.keep(ctx, &self.session, &self.inspection);
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.memory.save_now();
        self.session.lineup.shut_down();
    }
}
