//! TypeScript and JavaScript on Node. Troth compiles the local modules itself, so nothing has to be installed.

mod compile;
mod declarations;
mod graph;
mod outline;
mod types;

use std::path::Path;

pub use outline::outline;

use super::{Job, Launch, Support, WorkerFiles, distinct};
use crate::cache::{self, Facts};
use crate::toolchain::on_path;

pub const SUPPORT: Support = Support {
    extensions: &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"],
    candidates: |_| on_path("node"),
    install: "Node.js 20 or later",
    version_argument: Some("--version"),
    imports: None,
    build,
};

const WORKER: WorkerFiles = worker_files!("typescript":
    "coverage.mts",
    "main.mts", "arguments.mts", "calls.mts", "clock.mts", "declared.mts", "modules.mts", "problems.mts", "results.mts",
    "context.mts", "scalars.mts", "spec.mts"
);

fn build(job: &Job) -> Result<Launch, String> {
    let worker = job.build(WORKER, &(), |folder| {
        for (name, text) in WORKER {
            cache::write(&folder.join(name).with_extension("mjs"), compile::without_types(Path::new(name), text)?)?;
        }
        Ok(Facts::default())
    })?;
    let packages =
        distinct(job.references().filter(|function| function.file.is_none()).map(|function| &*function.module));
    let files = job.files();
    let modules = job.build(&[], &(WORKER, job.folder, &files, &packages), |folder| {
        graph::compile(job, &files, &packages, folder)
    })?;
    let heap = format!("--max-old-space-size={}", job.settings.memory_mb / 2);
    let arguments = vec![heap.into(), worker.folder.join("main.mjs").into(), modules.folder.clone().into()];
    let mut launch = Launch::new(job.runtime.to_owned(), arguments, modules);
    launch.readable.extend([worker.folder, super::installation(job.runtime)]);
    Ok(launch)
}
