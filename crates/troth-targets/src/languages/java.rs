//! Java, from sources or a class path.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::companions::with_companions;
use super::{Job, Launch, Support, WorkerFiles, distinct, has_extension, installation};
use crate::cache::{self, Facts};
use crate::imports::{Imports, Meanings, offered};
use crate::toolchain::{self, on_path, under};

pub const SUPPORT: Support = Support {
    extensions: &["java", "jar"],
    candidates,
    install: "a JDK, version 17 or later (`apt install default-jdk` or `brew install openjdk`)",
    version_argument: Some("--version"),
    imports: Some(Imports { homes, meanings }),
    build,
};

const WORKER: WorkerFiles = worker_files!("java":
    "Arguments.java", "Binding.java", "Code.java", "Construction.java", "Context.java", "Convert.java",
    "Declared.java", "Json.java",
    "Main.java", "Members.java", "Problem.java", "Rehearsal.java", "Results.java", "Scalars.java", "Shape.java",
    "rehearsal.jsonl"
);
const MAIN: &str = "troth.worker.Main";
const LEAN: [&str; 2] = ["-XX:+UseSerialGC", "-XX:-UsePerfData"];
/// Where Maven and Gradle keep a module's sources and resources.
const SOURCE_SETS: [&str; 4] = ["main/java", "test/java", "main/resources", "test/resources"];

fn candidates(_: &Path) -> Vec<PathBuf> {
    let homes = cache::entries(Path::new("/usr/lib/jvm")).into_iter().rev().chain(["/opt/homebrew/opt/openjdk".into()]);
    let found = under("JAVA_HOME", "bin/java").into_iter().chain(on_path("java"));
    found.chain(homes.map(|home| home.join("bin/java"))).filter(|java| beside(java, "javac").exists()).collect()
}

fn beside(java: &Path, tool: &str) -> PathBuf {
    java.canonicalize().unwrap_or_else(|_| java.to_owned()).with_file_name(tool)
}

fn homes(job: &Job, file: Option<&Path>) -> Vec<PathBuf> {
    match file {
        Some(source) if has_extension(source, "java") => {
            [&source_roots(source, &package_of(source)), job.paths].concat()
        }
        jar => jar.into_iter().map(PathBuf::from).collect(),
    }
}

fn meanings(homes: &[PathBuf]) -> Meanings {
    let mut meanings = offered(homes, |home| ["java", "class"].map(|kind| cache::files_under(home, kind)).concat());
    meanings.retain(|name, _| !name.ends_with("module-info") && !name.ends_with("package-info"));
    // A jar may hold any class. So each bound jar runs apart, and so does what is bound on `paths`.
    let kind = homes.first().map(|home| if home.is_file() { home.clone() } else { "sources".into() });
    meanings.insert(PathBuf::new(), kind.unwrap_or_default());
    meanings
}

/// A JDK tool, set for a short run.
fn tool(job: &Job, name: &str) -> Command {
    let mut command = Command::new(beside(job.runtime, name));
    command.env("LC_ALL", "C.UTF-8").arg("-J-XX:TieredStopAtLevel=1").args(LEAN.map(|flag| format!("-J{flag}")));
    command
}

fn build(job: &Job) -> Result<Launch, String> {
    let worker = job.build(WORKER, &(), |folder| compile_worker(job, folder))?;
    let jar = worker.folder.join("worker.jar");
    // The archive records where the jar is, so it is made once the jar is in its place.
    let archive = job.build(&[], &jar, |folder| archive_classes(job, &jar, folder))?;

    let (sources, jars): (Vec<_>, Vec<_>) = job.files().into_iter().partition(|file| has_extension(file, "java"));
    let packages: Vec<_> = sources.iter().map(|file| package_of(file)).collect();
    let roots = sources.iter().zip(&packages).flat_map(|(file, package)| source_roots(file, package));
    let in_folders = job.paths.iter().flat_map(|folder| cache::files_with_extension(folder, "jar"));
    let libraries: Vec<_> = jars.into_iter().chain(job.paths.iter().cloned()).chain(in_folders).collect();
    let search: Vec<_> = distinct(roots).into_iter().chain(libraries.iter().cloned()).collect();
    let classes = job.build(&[], &(&sources, &search), |folder| compile(job, &sources, &search, folder))?;

    let mut arguments: Vec<OsString> = LEAN.map(Into::into).into();
    arguments.push(format!("-Xmx{}m", job.settings.memory_mb / 2).into());
    arguments.push(format!("-XX:SharedArchiveFile={}", archive.folder.join("worker.jsa").display()).into());
    arguments.extend(["-XX:-OmitStackTraceInFastThrow", "-Dfile.encoding=UTF-8"].map(Into::into));
    arguments.extend(sources.iter().zip(&packages).map(|(file, package)| {
        let class = package.iter().cloned().chain(file.file_stem().map(|stem| stem.to_string_lossy().into_owned()));
        format!("-Dtroth.class:{}={}", file.display(), class.collect::<Vec<_>>().join(".")).into()
    }));
    let class_path = joined([&jar, &classes.folder].into_iter().chain(&search))?;
    arguments.extend(["-cp".into(), class_path, MAIN.into(), "/dev/fd/3".into(), "/dev/fd/4".into()]);
    let mut launch = Launch::new(job.runtime.to_owned(), arguments, classes);
    let compiled = libraries.iter().flat_map(|library| cache::files_under(library, "class"));
    launch.sources.extend(compiled.chain(libraries.iter().filter(|library| library.is_file()).cloned()));
    launch.readable.extend(search.into_iter().chain([worker.folder, archive.folder, installation(job.runtime)]));
    // A conda prefix keeps the JDK's shared libraries beside it.
    launch.readable.extend(installation(job.runtime).parent().filter(|above| above.ends_with("lib")).map(Into::into));
    Ok(launch)
}

fn compile_worker(job: &Job, folder: &Path) -> Result<Facts, String> {
    // Joining strings the old way spares the JVM its slowest work at start.
    let options = ["-XDstringConcat=inline", "-proc:none", "-parameters", "--release", "17", "-d", "."];
    toolchain::run(
        tool(job, "javac").args(options).args(cache::files_with_extension(folder, "java")).current_dir(folder),
        job.settings,
    )?;
    toolchain::run(tool(job, "jar").args(["c0f", "worker.jar", "troth"]).current_dir(folder), job.settings)?;
    Ok(Facts::default())
}

fn archive_classes(job: &Job, jar: &Path, folder: &Path) -> Result<Facts, String> {
    let mut rehearsal = Command::new(job.runtime);
    rehearsal.args(LEAN).args(["-XX:ArchiveClassesAtExit=worker.jsa", "-cp"]).arg(jar).arg(MAIN);
    rehearsal.arg(jar.with_file_name("rehearsal.jsonl")).arg("replies.jsonl").env("LC_ALL", "C.UTF-8");
    // A JVM that cannot make an archive runs without one.
    let _ = toolchain::run(rehearsal.current_dir(folder), job.settings);
    Ok(Facts::default())
}

fn compile(job: &Job, bound: &[PathBuf], search: &[PathBuf], folder: &Path) -> Result<Facts, String> {
    if bound.is_empty() {
        return Ok(Facts::default());
    }
    let homes = distinct(bound.iter().filter_map(|file| file.parent()));
    let nearby: Vec<_> = homes.iter().flat_map(|home| cache::files_with_extension(home, "java")).collect();
    let mut sources = with_companions(bound, &nearby);
    let mut javac = tool(job, "javac");
    javac.args(["-encoding", "UTF-8", "-g", "-parameters", "-nowarn", "-Xprefer:source", "-XDstringConcat=inline"]);
    toolchain::run(javac.arg("-cp").arg(joined(search)?).arg("-d").arg(folder).args(&sources), job.settings)?;

    // The compiler finds imported sources by their classes' names.
    let classes = cache::files_under(folder, "class");
    let relative = classes.iter().filter_map(|class| Some(class.strip_prefix(folder).ok()?.with_extension("java")));
    sources
        .extend(relative.filter_map(|source| search.iter().map(|root| root.join(&source)).find(|path| path.exists())));
    let libraries = job.paths.iter().flat_map(|library| cache::files_under(library, "class"));
    let jars = search.iter().filter(|path| path.is_file()).cloned();
    let watched = homes.iter().map(|home| home.join("*.java")).chain(nearby).chain(libraries).chain(jars).collect();
    Ok(Facts { sources: distinct(sources), watched, ..Facts::default() })
}

fn package_of(file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap_or_default();
    let declared = text.lines().find_map(|line| Some(line.trim_start().strip_prefix("package ")?.split_once(';')?.0));
    declared.into_iter().flat_map(|name| name.split('.')).map(|part| part.trim().to_owned()).collect()
}

/// The folder that a file's package starts from, and the rest of its Maven or Gradle module.
fn source_roots(file: &Path, package: &[String]) -> Vec<PathBuf> {
    let home = file.parent().unwrap_or(file);
    let is_nested = home.ends_with(package.iter().collect::<PathBuf>());
    let root = home.ancestors().nth(if is_nested { package.len() } else { 0 }).unwrap_or(home);
    let module = root.ancestors().nth(2).filter(|_| SOURCE_SETS.iter().any(|set| root.ends_with(set)));
    let others = module.into_iter().flat_map(|module| SOURCE_SETS.map(|set| module.join(set)));
    others.filter(|folder| folder.is_dir()).chain([root.to_owned()]).collect()
}

fn joined<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<OsString, String> {
    env::join_paths(paths).map_err(|error| format!("cannot make a class path: {error}"))
}
