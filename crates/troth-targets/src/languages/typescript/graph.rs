//! Follows imports from the bound files, and writes out every local module with an index of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use oxc_resolver::{ResolveContext, ResolveOptions, Resolver, TsConfig, TsconfigDiscovery};
use serde::Serialize;

use super::compile::{self, Compiled};
use super::declarations::Declarations;
use crate::cache::{self, Facts};
use crate::languages::Job;

/// What `modules.json` holds.
#[derive(Default, Serialize)]
struct Index {
    /// The file that each module named in a binding resolves to.
    packages: BTreeMap<String, PathBuf>,
    modules: BTreeMap<PathBuf, Module>,
}

#[derive(Default, Serialize)]
struct Module {
    /// The compiled file. Plain CommonJS has none, since Node runs it as it is.
    code: Option<String>,
    error: Option<String>,
    imports: BTreeMap<String, PathBuf>,
    required: BTreeSet<String>,
    declarations: Declarations,
}

struct Graph<'a> {
    resolver: Resolver,
    /// The files that resolution looked for.
    consulted: ResolveContext,
    output: &'a Path,
    index: Index,
    facts: Facts,
}

pub fn compile(job: &Job, files: &[PathBuf], packages: &[&str], output: &Path) -> Result<Facts, String> {
    let (consulted, index, facts) = Default::default();
    let mut graph = Graph { resolver: resolver(job.paths), consulted, output, index, facts };
    graph.index.packages = graph.resolve(job.folder, packages.iter().copied(), None);
    let mut pending: Vec<_> = files.iter().chain(graph.index.packages.values()).cloned().collect();
    while let Some(path) = pending.pop() {
        if let Some(installed) = path.ancestors().filter(|above| above.ends_with("node_modules")).last() {
            graph.facts.readable.push(installed.to_owned());
        } else if !graph.index.modules.contains_key(&path) {
            let module = graph.module(&path).unwrap_or_else(|error| Module { error: Some(error), ..Module::default() });
            pending.extend(module.imports.values().cloned());
            graph.facts.sources.push(path.clone());
            graph.index.modules.insert(path, module);
        }
    }
    cache::write(&output.join("modules.json"), crate::protocol::line(&graph.index)?)?;
    let (ResolveContext { file_dependencies, missing_dependencies }, mut facts) = (graph.consulted, graph.facts);
    facts.watched.extend(file_dependencies.into_iter().chain(missing_dependencies));
    // Node reads these when it loads a module itself.
    let above = facts.sources.iter().flat_map(|source| source.ancestors().skip(1));
    facts.readable.extend(above.flat_map(|folder| ["package.json", "node_modules"].map(|name| folder.join(name))));
    facts.readable = crate::languages::distinct(facts.readable);
    facts.watched = crate::languages::distinct(facts.watched);
    Ok(facts)
}

impl Graph<'_> {
    fn module(&mut self, path: &Path) -> Result<Module, String> {
        let folder = path.parent().unwrap_or(path);
        let tsconfig = self.resolver.find_tsconfig(path).map_err(|error| error.to_string());
        self.watch_configuration(folder);
        let tsconfig = tsconfig?;
        let Some(Compiled { code, mut specifiers, required, mut declarations }) =
            compile::module(path, tsconfig.as_deref())?
        else {
            return Ok(Module::default());
        };
        if let Some(described) = self.declaration_file(path)? {
            specifiers.extend(described.specifiers);
            declarations = described.declarations;
        }
        let name = code.is_some().then(|| format!("{}.js", self.index.modules.len()));
        if let Some((name, code)) = name.as_ref().zip(code) {
            cache::write(&self.output.join(name), code.text)?;
            cache::write(&self.output.join(format!("{name}.map")), code.source_map)?;
        }
        let imports = self.resolve(folder, specifiers.iter().chain(&required).map(String::as_str), tsconfig.as_deref());
        Ok(Module { code: name, error: None, imports, required, declarations })
    }

    /// The `.d.ts` file that describes a JavaScript file.
    fn declaration_file(&mut self, path: &Path) -> Result<Option<Compiled>, String> {
        let Some(flavour) = path.extension().and_then(|extension| extension.to_str()?.strip_suffix("js")) else {
            return Ok(None);
        };
        let described = self.facts.watched.push_mut(path.with_extension(format!("d.{flavour}ts")));
        if described.exists() { compile::module(described, None) } else { Ok(None) }
    }

    fn watch_configuration(&mut self, folder: &Path) {
        for above in folder.ancestors() {
            self.facts.watch_settings(above.join("tsconfig.json"));
        }
    }

    /// What does not resolve is left to Node: it is built in, or only a type, or an error when it is imported.
    fn resolve<'s>(
        &mut self,
        folder: &Path,
        specifiers: impl Iterator<Item = &'s str>,
        tsconfig: Option<&TsConfig>,
    ) -> BTreeMap<String, PathBuf> {
        let resolved = specifiers.filter_map(|specifier| {
            let found = self.resolver.resolve_with_context(folder, specifier, tsconfig, &mut self.consulted).ok()?;
            Some((specifier.to_owned(), found.into_path_buf()))
        });
        resolved.collect()
    }
}

fn resolver(paths: &[PathBuf]) -> Resolver {
    let texts = |items: &[&str]| items.iter().map(|&item| item.to_owned()).collect::<Vec<_>>();
    let alias = |written: &str, meant: &[&str]| (written.to_owned(), texts(meant));
    Resolver::new(ResolveOptions {
        tsconfig: Some(TsconfigDiscovery::Auto),
        builtin_modules: true,
        condition_names: texts(&["node", "import", "require"]),
        extensions: texts(&[".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".json", ".node", ".d.ts"]),
        extension_alias: vec![
            alias(".js", &[".ts", ".tsx", ".js", ".d.ts"]),
            alias(".jsx", &[".tsx", ".jsx"]),
            alias(".mjs", &[".mts", ".mjs"]),
            alias(".cjs", &[".cts", ".cjs"]),
        ],
        modules: ["node_modules".to_owned()]
            .into_iter()
            .chain(paths.iter().map(|path| path.display().to_string()))
            .collect(),
        ..ResolveOptions::default()
    })
}
