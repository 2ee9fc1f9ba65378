//! Go. A helper, itself in Go, compiles the worker into the user's module without writing there.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Job, Launch, Support, WorkerFiles, distinct};
use crate::cache::Facts;
use crate::toolchain::{self, on_path, under};

pub const SUPPORT: Support = Support {
    extensions: &["go"],
    candidates,
    install: "Go 1.22 or later (`brew install go`, or from go.dev/dl)",
    version_argument: Some("version"),
    imports: None,
    build,
};

const WORKER: WorkerFiles = worker_files!("go":
    "go.mod", "build/main.go", "build/index.go", "worker/arguments.go", "worker/calls.go", "worker/results.go",
    "worker/context.go", "worker/scalars.go", "worker/serve.go", "worker/spec.go"
);

fn candidates(_: &Path) -> Vec<PathBuf> {
    let usual = ["/usr/local/go/bin/go", "/usr/lib/go/bin/go", "/opt/homebrew/bin/go"].map(PathBuf::from);
    on_path("go").into_iter().chain(under("GOROOT", "bin/go")).chain(usual).collect()
}

fn build(job: &Job) -> Result<Launch, String> {
    let packages: Vec<OsString> = distinct(
        job.references().map(|function| function.file.clone().map_or_else(|| (&function.module).into(), Into::into)),
    );
    let options = ["GOFLAGS", "GOWORK", "CGO_ENABLED"].map(env::var_os);
    let build = job.build(WORKER, &(job.folder, &packages, options), |folder| {
        let mut helper = Command::new(job.runtime);
        helper.args(["run", "build/main.go", "build/index.go"]).arg(job.runtime).arg(job.folder).args(&packages);
        if env::var_os("HOME").or_else(|| env::var_os("GOCACHE")).is_none() {
            helper.env("GOCACHE", job.cache.join("go-build")).env("GOPATH", job.cache.join("go"));
        }
        let answer = toolchain::run(helper.current_dir(folder).env("PWD", folder), job.settings)?;
        serde_json::from_str::<Facts>(&answer).map_err(|error| format!("the Go build did not describe itself: {error}"))
    })?;
    Ok(Launch::new(build.folder.join("program"), Vec::new(), build))
}
