//! Types as they are written, reduced to what steers the conversion of values. `declared.mts` reads them.

use oxc_ast::ast::{
    Class, ClassElement, Expression, FormalParameters, Function, MethodDefinitionKind, ObjectPropertyKind, PropertyKey,
    TSInterfaceDeclaration, TSLiteral, TSSignature, TSTupleElement, TSType, TSTypeAnnotation, TSTypeOperatorOperator,
    TSTypeParameterInstantiation,
};
use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Default, Serialize)]
#[serde(tag = "is", rename_all = "lowercase")]
pub enum Type {
    #[default]
    Unknown,
    Keyword {
        name: &'static str,
    },
    Literal {
        value: Value,
    },
    /// A name with dots in it, perhaps.
    Named {
        name: String,
        arguments: Vec<Type>,
    },
    Union {
        parts: Vec<Type>,
    },
    Intersection {
        parts: Vec<Type>,
    },
    Tuple {
        parts: Vec<Type>,
    },
    Object {
        members: Vec<Member>,
    },
    Function {
        parameters: Vec<Member>,
        rest: bool,
        result: Box<Type>,
    },
    Class {
        name: String,
        base: Box<Type>,
        members: Vec<Member>,
    },
    Enum {
        name: String,
    },
    Typeof {
        name: String,
    },
    Keyof {
        of: Box<Type>,
    },
    Indexed {
        of: Box<Type>,
        by: Box<Type>,
    },
}

/// A property or a parameter.
#[derive(Clone, Serialize)]
pub struct Member {
    pub name: String,
    pub declared: Type,
    pub optional: bool,
}

fn member(key: &PropertyKey, declared: Type, optional: bool) -> Option<Member> {
    Some(Member { name: key.static_name()?.into_owned(), declared, optional })
}

impl Type {
    pub fn of(written: &TSType) -> Self {
        let all = |parts: &[TSType]| parts.iter().map(Self::of).collect();
        match written {
            TSType::TSBigIntKeyword(_) => Self::Keyword { name: "bigint" },
            TSType::TSBooleanKeyword(_) => Self::Keyword { name: "boolean" },
            TSType::TSNumberKeyword(_) => Self::Keyword { name: "number" },
            TSType::TSStringKeyword(_) | TSType::TSTemplateLiteralType(_) => Self::Keyword { name: "string" },
            TSType::TSNullKeyword(_) => Self::Keyword { name: "null" },
            TSType::TSUndefinedKeyword(_) | TSType::TSVoidKeyword(_) => Self::Keyword { name: "undefined" },
            TSType::TSLiteralType(literal) => Self::of_literal(&literal.literal),
            TSType::TSArrayType(array) => {
                Self::Named { name: "Array".into(), arguments: vec![Self::of(&array.element_type)] }
            }
            TSType::TSTypeReference(reference) => {
                Self::named(&reference.type_name, reference.type_arguments.as_deref())
            }
            TSType::TSUnionType(union) => Self::Union { parts: all(&union.types) },
            TSType::TSIntersectionType(intersection) => Self::Intersection { parts: all(&intersection.types) },
            TSType::TSTupleType(tuple) => {
                Self::Tuple { parts: tuple.element_types.iter().map(Self::of_element).collect() }
            }
            TSType::TSNamedTupleMember(named) => Self::of_element(&named.element_type),
            TSType::TSTypeLiteral(literal) => Self::of_signatures(&literal.members),
            TSType::TSFunctionType(function) => Self::function(&function.params, Some(&function.return_type)),
            TSType::TSParenthesizedType(inner) => Self::of(&inner.type_annotation),
            TSType::TSTypeOperatorType(operation) => match operation.operator {
                TSTypeOperatorOperator::Keyof => Self::Keyof { of: Self::of(&operation.type_annotation).into() },
                _ => Self::of(&operation.type_annotation),
            },
            TSType::TSIndexedAccessType(access) => {
                Self::Indexed { of: Self::of(&access.object_type).into(), by: Self::of(&access.index_type).into() }
            }
            TSType::TSTypeQuery(query) => {
                query.expr_name.as_ts_type_name().map_or(Self::Unknown, |name| Self::Typeof { name: name.to_string() })
            }
            _ => Self::Unknown,
        }
    }

    /// The type of an initial value, where it is plain to see.
    pub fn of_value(value: &Expression) -> Self {
        match value.get_inner_expression() {
            Expression::ArrowFunctionExpression(arrow) => Self::function(&arrow.params, arrow.return_type.as_deref()),
            Expression::FunctionExpression(function) => Self::of_function(function),
            Expression::NewExpression(new) => Self::of_class_named(&new.callee, new.type_arguments.as_deref()),
            Expression::ObjectExpression(object) => {
                let properties = object.properties.iter().filter_map(|property| match property {
                    ObjectPropertyKind::ObjectProperty(property) => {
                        member(&property.key, Self::of_value(&property.value), false)
                    }
                    ObjectPropertyKind::SpreadProperty(_) => None,
                });
                Self::Object { members: properties.collect() }
            }
            Expression::Identifier(other) => Self::Typeof { name: other.name.to_string() },
            _ => Self::Unknown,
        }
    }

    pub fn of_function(function: &Function) -> Self {
        Self::function(&function.params, function.return_type.as_deref())
    }

    pub fn of_interface(interface: &TSInterfaceDeclaration) -> Self {
        let bases = interface.extends.iter().map(|base| Self::named(&base.type_name, base.type_arguments.as_deref()));
        Self::Intersection { parts: bases.chain([Self::of_signatures(&interface.body.body)]).collect() }
    }

    pub fn of_instance(name: &str, class: &Class) -> Self {
        let base =
            class.heritage.as_ref().map(|base| Self::of_class_named(&base.expression, base.type_arguments.as_deref()));
        Self::Class {
            name: name.to_owned(),
            base: base.unwrap_or_default().into(),
            members: class_members(class, false),
        }
    }

    pub fn of_statics(class: &Class) -> Self {
        Self::Object { members: class_members(class, true) }
    }

    fn of_class_named(class: &Expression, arguments: Option<&TSTypeParameterInstantiation>) -> Self {
        class.get_identifier_reference().map_or(Self::Unknown, |class| Self::named(&class.name, arguments))
    }

    fn named(name: &impl ToString, arguments: Option<&TSTypeParameterInstantiation>) -> Self {
        Self::Named {
            name: name.to_string(),
            arguments: arguments.iter().flat_map(|list| &list.params).map(Self::of).collect(),
        }
    }

    fn annotated(annotation: Option<&TSTypeAnnotation>) -> Self {
        annotation.map_or(Self::Unknown, |annotation| Self::of(&annotation.type_annotation))
    }

    fn of_literal(literal: &TSLiteral) -> Self {
        match literal {
            TSLiteral::BooleanLiteral(literal) => Self::Literal { value: literal.value.into() },
            TSLiteral::NumericLiteral(literal) => Self::Literal { value: literal.value.into() },
            TSLiteral::StringLiteral(literal) => Self::Literal { value: literal.value.as_str().into() },
            _ => Self::Unknown,
        }
    }

    fn of_element(element: &TSTupleElement) -> Self {
        element.as_ts_type().map_or(Self::Unknown, Self::of)
    }

    fn of_signatures(signatures: &[TSSignature]) -> Self {
        if let [TSSignature::TSIndexSignature(index)] = signatures {
            let arguments =
                [&index.parameter.type_annotation, &index.type_annotation].map(|side| Self::annotated(Some(side)));
            return Self::Named { name: "Record".into(), arguments: arguments.into() };
        }
        let members = signatures.iter().filter_map(|signature| match signature {
            TSSignature::TSPropertySignature(property) => {
                member(&property.key, Self::annotated(property.type_annotation.as_deref()), property.optional)
            }
            TSSignature::TSMethodSignature(method) => {
                member(&method.key, Self::function(&method.params, method.return_type.as_deref()), method.optional)
            }
            _ => None,
        });
        Self::Object { members: members.collect() }
    }

    fn function(list: &FormalParameters, result: Option<&TSTypeAnnotation>) -> Self {
        let parameters = list.items.iter().map(|parameter| Member {
            name: parameter.pattern.get_identifier_name().map(|name| name.to_string()).unwrap_or_default(),
            declared: Self::annotated(parameter.type_annotation.as_deref()),
            optional: parameter.optional || parameter.initializer.is_some(),
        });
        Self::Function {
            parameters: parameters.collect(),
            rest: list.rest.is_some(),
            result: Self::annotated(result).into(),
        }
    }
}

/// The constructor is the member named `constructor`.
fn class_members(class: &Class, statics: bool) -> Vec<Member> {
    let members =
        class.body.body.iter().filter(|element| element.r#static() == statics).filter_map(|element| match element {
            ClassElement::MethodDefinition(method)
                if matches!(method.kind, MethodDefinitionKind::Method | MethodDefinitionKind::Constructor) =>
            {
                member(&method.key, Type::of_function(&method.value), true)
            }
            ClassElement::PropertyDefinition(property) => {
                let declared = match (&property.type_annotation, &property.value) {
                    (None, Some(value)) if value.is_function() => Type::of_value(value),
                    (annotation, _) => Type::annotated(annotation.as_deref()),
                };
                member(&property.key, declared, property.optional || property.value.is_some())
            }
            _ => None,
        });
    members.collect()
}
