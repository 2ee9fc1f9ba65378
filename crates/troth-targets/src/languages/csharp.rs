//! C#, from loose sources, a project or assemblies.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::companions::with_companions;
use super::{Job, Launch, Support, WorkerFiles, distinct, installation};
use crate::cache::{self, Facts, files_under, files_with_extension, has_extension};
use crate::toolchain::{self, on_path, under};

pub const SUPPORT: Support = Support {
    extensions: &["cs", "csproj", "dll"],
    candidates,
    install: "the .NET SDK, version 8 or later (`brew install dotnet`, or from dot.net)",
    version_argument: Some("--version"),
    build,
};

const WORKER: WorkerFiles = worker_files!("csharp":
    "Usings.cs", "Arguments.cs", "Binding.cs", "Context.cs", "Json.cs",
    "Members.cs", "Problem.cs", "Program.cs", "Results.cs",
    "Scalars.cs", "Shape.cs"
);
const QUIET: [(&str, &str); 5] = [
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
    ("DOTNET_NOLOGO", "1"),
    ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1"),
    ("DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK", "1"),
    ("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false"),
];
const INVARIANT: &str = "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT";
const BUILD_SETTINGS: [&str; 4] =
    ["Directory.Build.props", "Directory.Build.targets", "Directory.Packages.props", "global.json"];

fn candidates(_: &Path) -> Vec<PathBuf> {
    let in_conda = on_path("../lib/dotnet/dotnet").into_iter().chain(under("CONDA_PREFIX", "lib/dotnet/dotnet"));
    let usual = ["/usr/lib/dotnet", "/usr/share/dotnet", "/usr/local/share/dotnet", "/opt/homebrew/opt/dotnet/libexec"];
    let homes = usual.map(|home| Path::new(home).join("dotnet")).into_iter().chain(under("HOME", ".dotnet/dotnet"));
    let all = on_path("dotnet").into_iter().chain(under("DOTNET_ROOT", "dotnet")).chain(in_conda).chain(homes);
    all.filter_map(|path| path.canonicalize().ok()).filter(|path| path.with_file_name("sdk").is_dir()).collect()
}

/// The folder of the highest version, among those in one of the SDK's folders.
fn newest(job: &Job, relative: &str) -> Result<PathBuf, String> {
    let folder = installation(job.runtime).join(relative);
    let numbers = |path: &PathBuf| -> Vec<u32> {
        path.file_name().unwrap_or_default().to_string_lossy().split('.').map_while(|part| part.parse().ok()).collect()
    };
    let found = cache::entries(&folder).into_iter().max_by_key(numbers);
    found.ok_or_else(|| format!("{} is missing: install {}", folder.display(), SUPPORT.install))
}

fn build(job: &Job) -> Result<Launch, String> {
    let framework = newest(job, "shared/Microsoft.NETCore.App")?;
    let worker = job.build(WORKER, &framework, |folder| {
        let version = framework.file_name().unwrap_or_default().to_string_lossy();
        let config = serde_json::json!({ "runtimeOptions": { "framework": { "name": "Microsoft.NETCore.App", "version": version } } });
        cache::write(&folder.join("Troth.Worker.runtimeconfig.json"), config.to_string())?;
        compile(job, folder, &["-out:Troth.Worker.dll", "-optimize"], &[]).map(|()| Facts::default())
    })?;
    let libraries =
        job.paths.iter().flat_map(|path| files_with_extension(path, "dll").into_iter().chain([path.clone()]));
    let (assemblies, code): (Vec<_>, Vec<_>) = job.files().into_iter().partition(|file| has_extension(file, "dll"));
    let assemblies = distinct(assemblies.into_iter().chain(libraries.filter(|path| has_extension(path, "dll"))));
    let projects = distinct(code.iter().filter_map(|file| project_of(file, job.root)));
    let loose: Vec<_> = code.into_iter().filter(|file| project_of(file, job.root).is_none()).collect();
    let built = job.build(&WORKER[..1], &(&framework, &projects, &loose, &assemblies), |folder| {
        let mut facts = Facts { sources: assemblies.clone(), ..Facts::default() };
        compile_loose(job, &loose, &assemblies, folder, &mut facts)?;
        projects.iter().try_for_each(|project| build_project(job, project, folder, &mut facts)).map(|()| facts)
    })?;

    // Assemblies at the top of the build hold bound code. What they depend on is in `out`.
    let own = files_with_extension(&built.folder, "dll").into_iter().chain(assemblies.iter().cloned());
    let web = newest(job, "shared/Microsoft.AspNetCore.App").ok();
    let beside_assemblies: Vec<_> = assemblies.iter().filter_map(|file| file.parent().map(PathBuf::from)).collect();
    let folders = [built.folder.join("out")].into_iter().chain(beside_assemblies.iter().cloned()).chain(web);
    let arguments = [worker.folder.join("Troth.Worker.dll")].into_iter().chain(own).chain(folders).map(OsString::from);
    let mut launch = Launch::new(job.runtime.to_owned(), arguments.collect(), built);
    let home = installation(job.runtime);
    // A conda prefix keeps the runtime's shared libraries beside it.
    launch.readable.extend(home.parent().filter(|above| above.ends_with("lib")).map(Into::into));
    launch.readable.extend(beside_assemblies.into_iter().chain([worker.folder, home]));
    // Diagnostics need a socket, and double-mapped code needs a file larger than the sandbox allows.
    let off = ["DOTNET_EnableDiagnostics", "DOTNET_EnableWriteXorExecute", "DOTNET_TieredPGO"];
    launch.environment.extend(off.map(|name| (name, "0".into())));
    launch
        .environment
        .push(("DOTNET_GCHeapHardLimit", format!("{:#x}", u64::from(job.settings.memory_mb) << 19).into()));
    launch.environment.extend(env::var_os(INVARIANT).map(|value| (INVARIANT, value)));
    Ok(launch)
}

/// Runs the compiler itself, which is several times faster than MSBuild, on the sources in `folder` and `more`.
fn compile(job: &Job, folder: &Path, options: &[&str], more: &[PathBuf]) -> Result<(), String> {
    let mut compiler = Command::new(job.runtime);
    compiler.arg(newest(job, "sdk")?.join("Roslyn/bincore/csc.dll")).env(INVARIANT, "1").env("DOTNET_TieredPGO", "0");
    compiler.args(["-nologo", "-noconfig", "-nullable:enable", "-unsafe", "-warn:0", "-utf8output"]).args(options);
    let references = files_under(&newest(job, "packs/Microsoft.NETCore.App.Ref")?.join("ref"), "dll");
    compiler.args(
        references
            .iter()
            .chain(more)
            .chain(&files_with_extension(folder, "cs"))
            .map(|file| format!("{}\"{}\"", if has_extension(file, "dll") { "-r:" } else { "" }, file.display())),
    );
    toolchain::run(compiler.current_dir(folder)).map(drop)
}

fn compile_loose(
    job: &Job,
    bound: &[PathBuf],
    assemblies: &[PathBuf],
    folder: &Path,
    facts: &mut Facts,
) -> Result<(), String> {
    if bound.is_empty() {
        return Ok(());
    }
    let homes = distinct(bound.iter().filter_map(|file| file.parent()).chain(job.paths.iter().map(PathBuf::as_path)));
    let sources = with_companions(bound, distinct(homes.iter().flat_map(|home| sources_under(home))));
    let options = ["-out:Troth.Bound.dll", "-target:library", "-debug:embedded"];
    compile(job, folder, &options, &[&sources, assemblies].concat())?;
    facts.watched.extend(homes.iter().map(|home| home.join("*.cs")));
    facts.sources.extend(sources);
    Ok(())
}

fn sources_under(folder: &Path) -> Vec<PathBuf> {
    let mut sources = files_under(folder, "cs");
    sources.retain(|file| !["bin", "obj"].iter().any(|output| file.starts_with(folder.join(output))));
    sources
}

/// The project that a file is or belongs to.
fn project_of(file: &Path, root: &Path) -> Option<PathBuf> {
    let mut folders = file.ancestors().take_while(|folder| root.parent() != Some(folder));
    let named = has_extension(file, "csproj").then(|| file.to_owned());
    named.or_else(|| folders.find_map(|folder| files_with_extension(folder, "csproj").into_iter().next()))
}

fn build_project(job: &Job, project: &Path, folder: &Path, facts: &mut Facts) -> Result<(), String> {
    let mut msbuild = Command::new(job.runtime);
    msbuild
        .arg("build")
        .arg(project)
        .args(["--disable-build-servers", "-v:q", "-clp:ErrorsOnly;NoSummary"])
        .envs(QUIET);
    msbuild.args([
        "-p:NuGetAudit=false",
        "-p:UseAppHost=false",
        "-p:CopyLocalLockFileAssemblies=true",
        "-p:DebugType=embedded",
    ]);
    msbuild.arg("--artifacts-path").arg(folder.join("artifacts")).arg("-o").arg(folder.join("out"));
    let printed = toolchain::run(msbuild.args(["-t:Build", "-getProperty:TargetFileName"]).current_dir(job.folder))?;
    let name = printed.trim().lines().last().unwrap_or_default();
    fs::copy(folder.join("out").join(name), folder.join(name))
        .map_err(|error| format!("the build made no {name}: {error}"))?;
    note_project(project, facts);
    Ok(())
}

/// Notes a project's sources, and those of the projects and files that it includes from elsewhere.
fn note_project(project: &Path, facts: &mut Facts) {
    let Some(home) = project.parent().filter(|_| !facts.sources.iter().any(|known| known == project)) else { return };
    let sources = sources_under(home);
    facts.watched.push(home.join("**.cs"));
    let above = home.ancestors().flat_map(|above| BUILD_SETTINGS.map(|name| above.join(name)));
    above.chain([project.to_owned()]).for_each(|settings| facts.watch_settings(settings));
    facts.sources.extend(sources.into_iter().chain([project.to_owned()]));
    let text = String::from_utf8_lossy(&fs::read(project).unwrap_or_default()).replace('\\', "/");
    for included in text.split("Include=\"").skip(1).filter_map(|rest| rest.split(['"', '*']).next()) {
        match home.join(included).canonicalize() {
            Ok(other) if has_extension(&other, "csproj") => note_project(&other, facts),
            Ok(folder) if folder.is_dir() => facts.sources.extend(sources_under(&folder)),
            found => facts.sources.extend(found.ok()),
        }
    }
}
