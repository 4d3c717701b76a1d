//! A worker's whole life: answer requests until the parent goes away.

use std::io::{self, Write};
use std::sync::{Arc, mpsc};
use std::thread;

use serde::Serialize;

use super::os;
use super::output::{END_MARK, LOG_MARK};
use crate::job::{self, Failure, Job, Program, Renderer, Request};
use crate::opencl::{self, OpenClRenderer};
use crate::scene::World;

/// The one argument with which raydiff starts itself as a worker.
pub(crate) const WORKER_ARGUMENT: &str = "--internal-worker";

pub(crate) fn serve() -> ! {
    env_logger::Builder::from_default_env()
        .format(|out, record| writeln!(out, "{LOG_MARK}{} {}", record.level(), record.args()))
        .init();
    if let Err(error) = answer_requests() {
        log::error!("lost the parent process: {error}");
    }
    os::exit_at_once(1)
}

fn answer_requests() -> io::Result<()> {
    let (mut incoming, outgoing) = os::connect_to_parent()?;
    let (sender, requests) = mpsc::channel();
    // On a thread of its own, this sees the parent die even while a kernel runs for ever.
    thread::spawn(move || {
        while job::receive(&mut incoming, &mut Vec::new()).is_ok_and(|request| sender.send(request).is_ok()) {
        }
        os::exit_at_once(0)
    });
    let mut server = Server { outgoing, renderer: None, world: None, program: None };
    requests.into_iter().try_for_each(|request| server.answer(request))
}

struct Server {
    outgoing: os::Outgoing,
    renderer: Option<OpenClRenderer>,
    world: Option<Arc<World>>,
    program: Option<Arc<Program>>,
}

impl Server {
    fn answer(&mut self, request: Request) -> io::Result<()> {
        match request {
            Request::List { library } => self.reply(|_| opencl::list(library.as_deref())),
            Request::Open { platform_index, device_index } => self.reply(|server| {
                server.renderer = Some(OpenClRenderer::open(platform_index, device_index)?);
                log::debug!("opened device {device_index} of platform {platform_index}");
                Ok(())
            }),
            Request::Prepare { world, program, settings } => self.reply(|server| {
                server.world = world.or(server.world.take());
                server.program = program.or(server.program.take());
                let (world, program) =
                    server.world.clone().zip(server.program.clone()).ok_or_else(Failure::unprepared)?;
                server.renderer()?.prepare(&Job { world, program, settings })
            }),
            Request::Launch(launch) => self.reply(|server| server.renderer()?.launch(&launch)),
            Request::Read { samples, detail } => {
                self.reply(|server| server.renderer()?.read(samples, detail))
            }
            Request::Probe(probe) => self.reply(|server| server.renderer()?.probe(&probe)),
            Request::Ping => self.reply(|_| Ok(())),
            Request::MarkOutput => {
                os::flush_c_streams();
                writeln!(io::stdout(), "{END_MARK}")?;
                writeln!(io::stderr(), "{END_MARK}")?;
                self.reply(|_| Ok(()))
            }
        }
    }

    fn reply<T: Serialize>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Failure>) -> io::Result<()> {
        let result = work(self);
        job::send(&mut self.outgoing, &result)
    }

    fn renderer(&mut self) -> Result<&mut OpenClRenderer, Failure> {
        self.renderer.as_mut().ok_or_else(Failure::unprepared)
    }
}
