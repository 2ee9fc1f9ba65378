//! The names that a module declares, imports and exports. The worker follows them from module to module.

use std::collections::BTreeMap;

use oxc_ast::ast::{
    Class, Declaration, ExportDefaultDeclarationKind, ImportDeclaration, ImportDeclarationSpecifier, Program,
    Statement, TSNamespaceDeclarationBody, TSTypeParameterDeclaration,
};
use serde::Serialize;

use super::types::{Member, Type};

#[derive(Default, Serialize)]
pub struct Declarations {
    pub types: BTreeMap<String, Generic>,
    /// The types of functions, classes and variables.
    pub values: BTreeMap<String, Type>,
    imports: BTreeMap<String, Link>,
    pub exports: BTreeMap<String, Link>,
    /// The modules of `export * from`.
    stars: Vec<String>,
    #[serde(skip)]
    defined: Vec<String>,
}

#[derive(Serialize)]
pub struct Generic {
    pub parameters: Vec<String>,
    pub body: Type,
}

/// A name in this module or another. `*` is the other module itself.
#[derive(Serialize)]
pub struct Link {
    pub from: Option<String>,
    pub name: String,
}

fn link(from: Option<&str>, name: impl ToString) -> Link {
    Link { from: from.map(str::to_owned), name: name.to_string() }
}

impl Declarations {
    pub fn of(program: &Program) -> Self {
        let mut declarations = Self::default();
        program.body.iter().for_each(|statement| declarations.statement(statement));
        declarations
    }

    /// The top-level names that have a value when the module runs.
    pub fn own_values(&self) -> impl Iterator<Item = &String> {
        self.defined.iter()
    }

    pub fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::ImportDeclaration(import) => self.import(import),
            Statement::ExportDeclaration(export) => {
                for name in self.declare(&export.declaration) {
                    self.exports.insert(name.clone(), link(None, name));
                }
            }
            Statement::ExportNamedDeclaration(export) => {
                let links =
                    export.specifiers.iter().map(|one| (one.exported.to_string(), link(None, one.local.name())));
                self.exports.extend(links);
            }
            Statement::ExportFromDeclaration(export) => {
                let from = Some(export.source.value.as_str());
                self.exports.extend(
                    export.specifiers.iter().map(|one| (one.exported.to_string(), link(from, one.local.name()))),
                );
            }
            Statement::ExportAllDeclaration(export) => match &export.exported {
                Some(name) => drop(self.exports.insert(name.to_string(), link(Some(&export.source.value), "*"))),
                None => self.stars.push(export.source.value.to_string()),
            },
            Statement::ExportDefaultDeclaration(export) => {
                let name = self.declare_default(&export.declaration);
                self.exports.insert("default".into(), link(None, name));
            }
            _ => drop(statement.as_declaration().map(|declaration| self.declare(declaration))),
        }
    }

    fn import(&mut self, import: &ImportDeclaration) {
        for specifier in import.specifiers.iter().flatten() {
            let name = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => named.imported.name().as_str(),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => "default",
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => "*",
            };
            self.imports.insert(specifier.local().name.to_string(), link(Some(&import.source.value), name));
        }
    }

    fn declare_default(&mut self, declaration: &ExportDefaultDeclarationKind) -> String {
        let (id, value) = match declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                (function.id.as_ref(), Type::of_function(function))
            }
            ExportDefaultDeclarationKind::ClassDeclaration(class) => (class.id.as_ref(), self.class(class)),
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(interface) => {
                self.add_type(&interface.id.name, interface.type_parameters.as_deref(), Type::of_interface(interface));
                return interface.id.name.to_string();
            }
            other => match other.to_expression().get_identifier_reference() {
                Some(reference) => return reference.name.to_string(),
                None => (None, Type::of_value(other.to_expression())),
            },
        };
        let name = id.map_or("default".to_owned(), |id| id.name.to_string());
        self.defined.extend(id.map(|_| name.clone()));
        self.values.insert(name.clone(), value);
        name
    }

    /// Records a declaration and gives the names that it introduces.
    fn declare(&mut self, declaration: &Declaration) -> Vec<String> {
        let name = declaration.id().map(|id| id.name.to_string()).unwrap_or_default();
        let mut values = Vec::new();
        match declaration {
            Declaration::VariableDeclaration(variables) => {
                values.extend(variables.declarations.iter().filter_map(|variable| {
                    let declared =
                        variable.type_annotation.as_deref().map(|annotation| Type::of(&annotation.type_annotation));
                    let name = variable.id.get_identifier_name()?.to_string();
                    Some((name, declared.or_else(|| variable.init.as_ref().map(Type::of_value)).unwrap_or_default()))
                }))
            }
            Declaration::FunctionDeclaration(function) => values.push((name.clone(), Type::of_function(function))),
            Declaration::ClassDeclaration(class) => values.push((name.clone(), self.class(class))),
            Declaration::TSEnumDeclaration(_) => {
                self.add_type(&name, None, Type::Enum { name: name.clone() });
                values.push((name.clone(), Type::Unknown));
            }
            Declaration::TSTypeAliasDeclaration(alias) => {
                self.add_type(&name, alias.type_parameters.as_deref(), Type::of(&alias.type_annotation));
            }
            Declaration::TSInterfaceDeclaration(interface) => {
                self.add_type(&name, interface.type_parameters.as_deref(), Type::of_interface(interface));
            }
            Declaration::TSNamespaceDeclaration(namespace) => self.namespace(&name, &namespace.body),
            _ => {}
        }
        let names: Vec<_> = values.iter().map(|(name, _)| name.clone()).collect();
        if !declaration.declare() {
            self.defined.extend_from_slice(&names);
        }
        self.values.extend(values);
        if name.is_empty() { names } else { vec![name] }
    }

    fn class(&mut self, class: &Class) -> Type {
        let name = class.id.as_ref().map_or("default", |id| &id.name);
        self.add_type(name, class.type_parameters.as_deref(), Type::of_instance(name, class));
        Type::of_statics(class)
    }

    /// A namespace's functions become an object's, and its types join the module's.
    fn namespace(&mut self, name: &str, body: &TSNamespaceDeclarationBody) {
        let TSNamespaceDeclarationBody::TSModuleBlock(block) = body else { return };
        let mut inner = Self::default();
        block.body.iter().for_each(|statement| inner.statement(statement));
        let members =
            inner.values.into_iter().map(|(name, declared)| Member { name, declared, optional: false }).collect();
        self.values.entry(name.to_owned()).or_insert(Type::Object { members });
        for (name, generic) in inner.types {
            self.types.entry(name).or_insert(generic);
        }
    }

    fn add_type(&mut self, name: &str, parameters: Option<&TSTypeParameterDeclaration>, mut body: Type) {
        let parameters =
            parameters.iter().flat_map(|list| &list.params).map(|parameter| parameter.name.to_string()).collect();
        if let Some(earlier) = self.types.remove(name) {
            body = Type::Intersection { parts: vec![earlier.body, body] };
        }
        self.types.insert(name.to_owned(), Generic { parameters, body });
    }
}
