//! Builds a user's kernel, and learns its signature from the driver.

use std::time::Duration;

use ocl::ffi;

use crate::job::{Build, Failure, Job, Stage};
use crate::kernel::syntax::Syntax;
use crate::kernel::{self, Kernel, Layout, LayoutProbe, Parameter, Passing, Source, options};
use crate::opencl::api::{self, Argument, Context, Program};

pub(super) struct Built {
    /// Of the source, the user's options and the entry that they asked for.
    origin: (u64, String, Option<String>),
    pub(super) syntax: Syntax,
    pub(super) build: Build,
    pub(super) kernel: api::Kernel,
    pub(super) entry: String,
    pub(super) entries: Vec<String>,
    pub(super) parameters: Vec<(Parameter, Layout)>,
    pub(super) required_group: Option<Vec<usize>>,
    pub(super) local_bytes: u64,
    pub(super) group_limit: Option<u64>,
}

impl Built {
    /// Keeps as much of `earlier` as still holds.
    pub(super) fn renew(
        earlier: Option<Self>,
        context: &Context,
        job: &Job,
        kernel: &Kernel,
    ) -> Result<Self, Failure> {
        let (source, settings) = (&kernel.source, &job.settings);
        let text = kernel.stand_in.as_ref().unwrap_or(&source.text);
        let origin = (
            xxhash_rust::xxh3::xxh3_64(text.as_bytes()),
            settings.options.clone(),
            kernel.launch.kernel.clone(),
        );
        let folders = include_options(source, &settings.options);
        let options_for = |syntax: &Syntax| {
            let macros = kernel::supplied_macros(
                syntax,
                [settings.size.width, settings.size.height],
                job.world.spheres.len(),
            );
            // The source already has its headers in it.
            let own = options::without(&settings.options, |word| word.starts_with("-I"));
            format!("{own}{macros}{folders} -cl-kernel-arg-info").trim_start().to_owned()
        };
        let syntax = match earlier.filter(|earlier| earlier.origin == origin) {
            Some(earlier) if earlier.build.options == options_for(&earlier.syntax) => return Ok(earlier),
            Some(earlier) => earlier.syntax,
            None => Syntax::of(source, &settings.options),
        };
        let program = Program::build(context, text, &options_for(&syntax))?;
        Self::inspect(context, kernel, &program, syntax, origin).map_err(|failure| Failure {
            build: failure.build.or_else(|| Some(Box::new(program.build.clone()))),
            ..failure
        })
    }

    fn inspect(
        context: &Context,
        user: &Kernel,
        program: &Program,
        syntax: Syntax,
        origin: (u64, String, Option<String>),
    ) -> Result<Self, Failure> {
        // Intel's runtime fails rather than list no kernels.
        let has_none = syntax.kernel_names().is_empty();
        let entries =
            program.kernel_names().or_else(|failure| if has_none { Ok(Vec::new()) } else { Err(failure) })?;
        let names: Vec<&str> = entries.iter().map(|name| api::as_written(name)).collect();
        let entry = kernel::choose_entry(&syntax, &user.launch, &names).map_err(Failure::refused)?.to_owned();
        let kernel =
            program.kernel(entries.iter().find(|name| api::as_written(name) == entry).unwrap_or(&entry))?;
        let parameters = kernel.parameters()?;
        let layouts = measure(context, &user.source.text, &program.build.options, &syntax, &parameters)?;
        let figure = |key| kernel.group_info(context, key).ok();
        let required =
            figure(ffi::CL_KERNEL_COMPILE_WORK_GROUP_SIZE).and_then(|info| info.first::<[usize; 3]>());
        Ok(Self {
            origin,
            build: program.build.clone(),
            entry,
            entries: names.into_iter().map(String::from).collect(),
            parameters: parameters.into_iter().zip(layouts).collect(),
            required_group: required.filter(|sides| !sides.contains(&0)).map(Vec::from),
            local_bytes: figure(ffi::CL_KERNEL_LOCAL_MEM_SIZE).and_then(|info| info.number()).unwrap_or(0),
            group_limit: figure(ffi::CL_KERNEL_WORK_GROUP_SIZE).and_then(|info| info.number()),
            kernel,
            syntax,
        })
    }
}

/// Drivers disagree on how a path with spaces is quoted, so such a folder is left out.
fn include_options(source: &Source, options: &str) -> String {
    let home = crate::files::folder_of(source.name().as_ref());
    let folders = options::include_folders(options)
        .into_iter()
        .chain([".".into()])
        .filter(|_| source.has_computed_include());
    let paths =
        folders.filter_map(|folder| Some(home.join(folder).canonicalize().ok()?.to_str()?.to_owned()));
    paths.filter(|path| !path.contains(char::is_whitespace)).map(|path| format!(" -I{path}")).collect()
}

/// Has this device's compiler say how large the arguments' structs are, and where their fields lie.
fn measure(
    context: &Context,
    source: &str,
    options: &str,
    syntax: &Syntax,
    parameters: &[Parameter],
) -> Result<Vec<Layout>, Failure> {
    let has_layout = |parameter: &Parameter| !matches!(parameter.passing, Passing::Image | Passing::Sampler);
    let mut probe = LayoutProbe::new(
        syntax,
        parameters.iter().map(|each| if has_layout(each) { each.type_name.as_str() } else { "" }),
    );
    let run = |probe: &mut LayoutProbe| {
        let Some((code, count)) = probe.kernel() else { return Ok(Vec::new()) };
        let kernel =
            Program::build(context, &format!("{source}{code}"), options)?.kernel(LayoutProbe::KERNEL)?;
        let figures = context.upload(&vec![0u64; count])?;
        kernel.set_all(&[Argument::Memory(&figures)])?;
        context.run(&kernel, &[1], Some(&[1]))?;
        context.read::<u64>(&figures, count, &mut Duration::default())
    };
    let figures = match run(&mut probe) {
        Err(Failure { stage: Stage::Build, .. }) => {
            probe.forget_fields();
            run(&mut probe)
        }
        figures => figures,
    };
    let unknown = |failure: Failure| match failure.stage {
        Stage::Build => Failure::refused(
            "the size of an argument's type could not be measured; give the type a name with `typedef`",
        ),
        _ => failure,
    };
    Ok(probe.finish(&figures.map_err(unknown)?))
}
