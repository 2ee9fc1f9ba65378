//! C#, from loose sources, a project or assemblies.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::companions::with_companions;
use super::{Job, Launch, Support, WorkerFiles, distinct, installation};
use crate::cache::{self, Facts, files_under, files_with_extension, has_extension};
use crate::imports::{Imports, Meanings};
use crate::toolchain::{self, on_path, under};

pub const SUPPORT: Support = Support {
    extensions: &["cs", "csproj", "dll"],
    candidates,
    install: "the .NET SDK, version 8 or later (`brew install dotnet`, or from dot.net)",
    version_argument: Some("--version"),
    imports: Some(Imports { homes, meanings }),
    build,
};

const WORKER: WorkerFiles = worker_files!("csharp":
    "Usings.cs", "Arguments.cs", "Binding.cs", "Context.cs", "Json.cs",
    "Members.cs", "Problem.cs", "Program.cs", "Results.cs",
    "Scalars.cs", "Shape.cs"
);
/// What the user's code is built with.
const BUILDER: WorkerFiles = worker_files!("csharp": "Usings.cs", "inputs.targets");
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

/// Each project and assembly runs apart, and so do loose files, unless a `reset` says that they share state.
fn homes(job: &Job, file: Option<&Path>) -> Vec<PathBuf> {
    let home = |file: &Path| if has_extension(file, "dll") { Some(file.into()) } else { project_of(file, job.root) };
    file.filter(|_| job.hooks.reset.is_none()).and_then(home).into_iter().collect()
}

/// Any of them may hold any type.
fn meanings(homes: &[PathBuf]) -> Meanings {
    [(PathBuf::new(), homes.iter().collect())].into()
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
    let built = job.build(BUILDER, &(&framework, &projects, &loose, &assemblies), |folder| {
        let mut facts = Facts { sources: assemblies.clone(), ..Facts::default() };
        compile_loose(job, &loose, &assemblies, folder, &mut facts)?;
        projects.iter().try_for_each(|project| build_project(job, project, folder))?;
        files_with_extension(folder, "inputs").iter().try_for_each(|list| note_inputs(job, list, &mut facts))?;
        Ok(facts)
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
    toolchain::run(compiler.current_dir(folder), job.settings).map(drop)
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
    let nearby = distinct(homes.iter().flat_map(|home| sources_under(home)));
    let sources = with_companions(bound, &nearby);
    let options = ["-out:Troth.Bound.dll", "-target:library", "-debug:embedded"];
    compile(job, folder, &options, &[&sources, assemblies].concat())?;
    facts.watched.extend(homes.iter().map(|home| home.join("**.cs")).chain(nearby));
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

fn build_project(job: &Job, project: &Path, folder: &Path) -> Result<(), String> {
    let out = folder.join("out");
    let earlier: Vec<_> = files_with_extension(&out, "dll").into_iter().map(|dll| (fs::read(&dll).ok(), dll)).collect();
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
    msbuild.arg(format!("-p:CustomAfterDirectoryBuildTargets=\"{}\"", folder.join("inputs.targets").display()));
    msbuild.arg("--artifacts-path").arg(folder.join("artifacts")).arg("-o").arg(&out);
    msbuild.args(["-t:Build", "-getProperty:TargetFileName"]).current_dir(job.folder);
    let printed = toolchain::run(&mut msbuild, job.settings)?;
    if let Some((_, dll)) = earlier.into_iter().find(|(bytes, dll)| *bytes != fs::read(dll).ok()) {
        let name = dll.file_name().unwrap_or_default().display();
        return Err(format!("{} and another project that it runs with each have their own {name}", project.display()));
    }
    let name = printed.trim().lines().last().unwrap_or_default();
    fs::copy(out.join(name), folder.join(name)).map(drop).map_err(|error| format!("the build made no {name}: {error}"))
}

/// Reads a list from `inputs.targets`: a project, and then what went into it.
fn note_inputs(job: &Job, list: &Path, facts: &mut Facts) -> Result<(), String> {
    let text = fs::read_to_string(list).map_err(|error| format!("cannot read {}: {error}", list.display()))?;
    let project = Path::new(text.lines().next().unwrap_or_default());
    let home = project.parent().unwrap_or(project);
    let above = home.ancestors().flat_map(|above| BUILD_SETTINGS.map(|name| above.join(name)));
    above.chain([project.to_owned()]).for_each(|settings| facts.watch_settings(settings));
    let mut patterns = vec![home.join("**.cs"), home.join("**.resx")];
    let sdk = installation(job.runtime);
    for input in distinct(text.lines()).into_iter().filter_map(|line| Path::new(line).canonicalize().ok()) {
        if !input.starts_with(&sdk) && !input.starts_with(job.cache) {
            // It may have come in by a wildcard.
            patterns.extend(input.extension().map(|extension| input.with_file_name("*").with_extension(extension)));
            facts.sources.push(input);
        }
    }
    facts.watched.extend(distinct(patterns));
    Ok(())
}
