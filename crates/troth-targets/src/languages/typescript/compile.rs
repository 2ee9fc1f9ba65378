//! Compiles one module to the body of an async function, which `modules.mts` runs under the module's own name.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    CallExpression, ExportAllDeclaration, ExportFromDeclaration, Expression, ImportDeclaration, ImportExpression,
    Program, TSExternalModuleReference,
};
use oxc_ast_visit::{Visit, walk};
use oxc_codegen::{Codegen, CodegenOptions};
use oxc_diagnostics::Diagnostics;
use oxc_parser::Parser;
use oxc_resolver::TsConfig;
use oxc_semantic::{Scoping, SemanticBuilder};
use oxc_span::SourceType;
use oxc_transformer::{HelperLoaderMode, TransformOptions, Transformer};
use oxc_transformer_plugins::ModuleRunnerTransform;

use super::declarations::Declarations;

#[derive(Default)]
pub struct Compiled {
    pub code: Option<Code>,
    /// What it imports, types included.
    pub specifiers: BTreeSet<String>,
    /// What it passes to `require`.
    pub required: BTreeSet<String>,
    pub declarations: Declarations,
}

pub struct Code {
    pub text: String,
    pub source_map: String,
}

/// Gives nothing for a file that is not source code, such as JSON.
pub fn module(path: &Path, tsconfig: Option<&TsConfig>) -> Result<Option<Compiled>, String> {
    let Ok(kind) = SourceType::from_path(path) else { return Ok(None) };
    let text = fs::read_to_string(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let allocator = Allocator::default();
    // TypeScript is written with `import` whatever it is compiled to.
    let kind = if kind.is_typescript() { kind.with_module(true) } else { kind };
    let program = Source { allocator: &allocator, path, text: &text }.parse(kind)?;
    let mut compiled = Compiled { declarations: Declarations::of(&program), ..Compiled::default() };
    compiled.visit_program(&program);
    if kind.is_typescript_definition() || !program.source_type.is_module() {
        return Ok(Some(compiled));
    }
    let source =
        Source { allocator: &allocator, path, text: &format!("{text}\n;{}", exposure(&compiled.declarations)) };
    let mut program = source.parse(kind)?;
    program.hashbang = None;
    source.strip_types(&mut program, &options(tsconfig))?;
    let scoping = scoping(&program);
    // This also finds the imports that the transformer added.
    compiled.specifiers.extend(ModuleRunnerTransform::new().transform(&allocator, &mut program, scoping).0);
    let options = CodegenOptions { source_map_path: Some(path.to_owned()), ..CodegenOptions::default() };
    let printed = Codegen::new().with_options(options).build(&program);
    let source_map = printed.map.map(|map| map.to_json_string()).unwrap_or_default();
    compiled.code = Some(Code { text: printed.code, source_map });
    Ok(Some(compiled))
}

/// An ordinary ES module from a TypeScript one.
pub fn without_types(path: &Path, text: &str) -> Result<String, String> {
    let source = Source { allocator: &Allocator::default(), path, text };
    let mut program = source.parse(SourceType::ts().with_module(true))?;
    source.strip_types(&mut program, &TransformOptions::default())?;
    Ok(Codegen::new().build(&program).code)
}

/// A last statement that hands over the module's own values, since a parameter's class or enum need not be exported.
fn exposure(declarations: &Declarations) -> String {
    let getters: String = declarations.own_values().map(|name| format!("get {name}() {{ return {name}; }},")).collect();
    format!("__troth_expose__({{ {getters} }});")
}

fn options(tsconfig: Option<&TsConfig>) -> TransformOptions {
    let mut options = TransformOptions::default();
    options.helper_loader.mode = HelperLoaderMode::External;
    if let Some(TsConfig { compiler_options: given, .. }) = tsconfig {
        options.decorator.legacy = given.experimental_decorators == Some(true);
        options.decorator.emit_decorator_metadata = given.emit_decorator_metadata == Some(true);
        let target = given.target.as_deref().unwrap_or("esnext").to_lowercase();
        let defines_fields = target == "esnext" || ("es2022".."es3").contains(&target.as_str());
        options.typescript.remove_class_fields_without_initializer =
            !given.use_define_for_class_fields.unwrap_or(defines_fields);
    }
    options
}

fn scoping(program: &Program) -> Scoping {
    SemanticBuilder::new().with_enum_eval(true).build(program).semantic.into_scoping()
}

pub(super) struct Source<'a> {
    pub allocator: &'a Allocator,
    pub path: &'a Path,
    pub text: &'a str,
}

impl<'a> Source<'a> {
    pub fn parse(&self, kind: SourceType) -> Result<Program<'a>, String> {
        let parsed = Parser::new(self.allocator, self.text, kind).parse();
        self.check(&parsed.diagnostics).map(|()| parsed.program)
    }

    fn strip_types(&self, program: &mut Program<'a>, options: &TransformOptions) -> Result<(), String> {
        let transformer = Transformer::new(self.allocator, self.path, options);
        self.check(&transformer.build_with_scoping(scoping(program), program).diagnostics)
    }

    fn check(&self, diagnostics: &Diagnostics) -> Result<(), String> {
        let Some(error) = diagnostics.errors().next() else { return Ok(()) };
        let offset = error.labels.iter().map(|label| label.offset() as usize).max().unwrap_or(0);
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Err(format!("{}:{line}: {}", self.path.display(), error.message))
    }
}

impl<'a> Visit<'a> for Compiled {
    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        self.specifiers.insert(import.source.value.to_string());
    }

    fn visit_export_from_declaration(&mut self, export: &ExportFromDeclaration<'a>) {
        self.specifiers.insert(export.source.value.to_string());
    }

    fn visit_export_all_declaration(&mut self, export: &ExportAllDeclaration<'a>) {
        self.specifiers.insert(export.source.value.to_string());
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        if let Expression::StringLiteral(source) = &import.source {
            self.specifiers.insert(source.value.to_string());
        }
    }

    fn visit_ts_external_module_reference(&mut self, reference: &TSExternalModuleReference<'a>) {
        self.required.insert(reference.expression.value.to_string());
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        self.required.extend(call.common_js_require().map(|source| source.value.to_string()));
        walk::walk_call_expression(self, call);
    }
}
