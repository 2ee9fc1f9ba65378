//! The JSON Schema of a type's JSON form. It guides a model, and nothing relies on it being obeyed.

use serde_json::{Map, Value as Json, json};
use troth_library::Native;
use troth_runtime::show::type_name;
use troth_sema::program::{
    BinaryOp, Condition, EnumKind, Expr, ExprKind, FunctionId, Literal, LocalId, Program, Type, TypeId,
};
use troth_syntax::Sources;

use crate::settings::Api;

/// Providers want an object at the top, so any other answer goes under this key.
pub(crate) const WRAPPER: &str = "value";
const BOUNDS: [&str; 6] = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];

pub(crate) fn of_answer(program: &Program, sources: &Sources, think: FunctionId) -> Json {
    let mut writer = Writer { program, sources, open: Vec::new(), recursive: Vec::new(), definitions: Map::new() };
    let function = &program[think];
    let mut schema = writer.refined(function.result, function.result_local, &function.ensures);
    if !matches!(program[function.result], Type::Record(_)) {
        schema = object([(WRAPPER, schema)]);
    }
    if !writer.definitions.is_empty() {
        schema["$defs"] = writer.definitions.into();
    }
    schema
}

pub(crate) fn object<'n>(properties: impl IntoIterator<Item = (&'n str, Json)>) -> Json {
    let properties: Map<_, _> = properties.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    let required: Vec<_> = properties.keys().cloned().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// What a provider can be asked to enforce, since it refuses a request with more. The prompt has the whole schema.
pub(crate) fn enforceable(schema: &Json, api: Api) -> Option<Json> {
    let mut schema = schema.as_object()?.clone();
    let is_open = schema.get("additionalProperties").is_some_and(Json::is_object);
    if is_open || schema.contains_key("prefixItems") || schema.contains_key("$ref") {
        return None;
    }
    schema.retain(|key, _| match api {
        Api::Anthropic => !BOUNDS.contains(&key.as_str()),
        Api::Gemini => !key.ends_with("Length"),
        Api::OpenAi => true,
    });
    for (key, value) in &mut schema {
        let parts: Vec<_> = match (key.as_str(), value) {
            ("properties", Json::Object(parts)) => parts.values_mut().collect(),
            ("anyOf", Json::Array(parts)) => parts.iter_mut().collect(),
            ("items", part) => vec![part],
            _ => continue,
        };
        for part in parts {
            *part = enforceable(part, api)?;
        }
    }
    Some(schema.into())
}

struct Writer<'p> {
    program: &'p Program,
    sources: &'p Sources,
    /// The types that are being written, and those of them that turned out to hold themselves.
    open: Vec<TypeId>,
    recursive: Vec<TypeId>,
    definitions: Map<String, Json>,
}

impl Writer<'_> {
    fn schema(&mut self, id: TypeId) -> Json {
        let program = self.program;
        let name = || type_name(program, id).replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if self.open.contains(&id) {
            self.recursive.push(id);
            return json!({ "$ref": format!("#/$defs/{}", name()) });
        }
        self.open.push(id);
        let schema = self.unfolded(&program[id]);
        self.open.pop();
        if self.recursive.contains(&id) {
            self.definitions.insert(name(), schema.clone());
        }
        schema
    }

    fn unfolded(&mut self, ty: &Type) -> Json {
        let text = |format: &str| json!({ "type": "string", "format": format });
        match ty {
            Type::Unit | Type::Never | Type::Function { .. } => json!({ "type": "null" }),
            Type::Bool => json!({ "type": "boolean" }),
            Type::Int => json!({ "type": "integer" }),
            Type::Float => json!({ "type": "number" }),
            Type::Decimal => json!({ "type": "string", "description": "A decimal number, such as \"12.5\"" }),
            Type::String => json!({ "type": "string" }),
            Type::Bytes => json!({ "type": "array", "items": { "type": "integer", "minimum": 0, "maximum": 255 } }),
            Type::Date => text("date"),
            Type::Instant => text("date-time"),
            Type::Duration => json!({ "type": "string", "description": "An ISO 8601 duration, such as \"PT90M\"" }),
            Type::Uuid => text("uuid"),
            &(Type::List(item) | Type::Set(item)) => json!({ "type": "array", "items": self.schema(item) }),
            &Type::Map(TypeId::STRING, item) => json!({ "type": "object", "additionalProperties": self.schema(item) }),
            &Type::Map(key, item) => {
                json!({ "type": "array", "items": row(vec![self.schema(key), self.schema(item)]) })
            }
            Type::Tuple(_) => row(self.parts(ty, 0)),
            Type::Record(record) => {
                let fields = record.fields.iter().zip(self.parts(ty, 0));
                let fields =
                    fields.map(|(field, schema)| (field.name.as_str(), described(schema, field.doc.as_deref())));
                described(object(fields), record.doc.as_deref())
            }
            Type::Enum(option) if option.kind == EnumKind::Option => {
                json!({ "anyOf": [self.schema(option.variants[1].values[0]), { "type": "null" }] })
            }
            Type::Enum(declared) => {
                let variants = (0..).zip(&declared.variants);
                let (plain, carrying): (Vec<_>, Vec<_>) = variants.partition(|(_, variant)| variant.values.is_empty());
                let names: Vec<_> = plain.iter().map(|(_, variant)| variant.name.as_str()).collect();
                let mut ways: Vec<_> =
                    (!names.is_empty()).then(|| json!({ "type": "string", "enum": names })).into_iter().collect();
                ways.extend(
                    carrying.iter().map(|(index, variant)| object([(&*variant.name, row(self.parts(ty, *index)))])),
                );
                let schema = if ways.len() == 1 { ways.remove(0) } else { json!({ "anyOf": ways }) };
                described(schema, declared.doc.as_deref())
            }
        }
    }

    fn parts(&mut self, ty: &Type, variant: u32) -> Vec<Json> {
        let validator = ty.validator(variant).map(|id| &self.program[id]);
        let conditions = validator.map_or(&[][..], |validator| &validator.requires);
        let local = |index: usize| validator.map(|validator| validator.parameters[index].local);
        let parts = ty.parts(variant).into_iter().enumerate();
        parts.map(|(index, part)| self.refined(part, local(index), conditions)).collect()
    }

    /// With those of the conditions that are about `local`: all in words, and plain bounds as keywords too.
    fn refined(&mut self, ty: TypeId, local: Option<LocalId>, conditions: &[Condition]) -> Json {
        let (mut schema, mut rules) = (self.schema(ty), Vec::new());
        let about = conditions.iter().filter(|condition| condition.holds.free_locals().into_iter().max() == local);
        for Condition { holds, .. } in about {
            self.bound(holds, local, &mut schema);
            rules.push(self.sources.text(holds.span).split_whitespace().collect::<Vec<_>>().join(" "));
        }
        described(schema, (!rules.is_empty()).then(|| format!("Must meet: {}", rules.join("; "))).as_deref())
    }

    fn bound(&self, holds: &Expr, local: Option<LocalId>, schema: &mut Json) {
        let mut note = |subject: &Expr, op: BinaryOp, limit: &Expr| {
            let is_it = |expr: &Expr| matches!(expr.kind, ExprKind::Local(own) if Some(own) == local);
            let [least, most] = match &subject.kind {
                _ if is_it(subject) && matches!(subject.ty, TypeId::INT | TypeId::FLOAT) => ["minimum", "maximum"],
                ExprKind::Native { native: Native::TextLen, arguments } if is_it(&arguments[0]) => {
                    ["minLength", "maxLength"]
                }
                ExprKind::Native { native: Native::ListLen, arguments } if is_it(&arguments[0]) => {
                    ["minItems", "maxItems"]
                }
                _ => return,
            };
            let beyond = |step: i64| match limit.kind {
                ExprKind::Literal(Literal::Int(limit)) => limit.checked_add(step).map(Json::from),
                ExprKind::Literal(Literal::Float(limit)) => Some(limit.into()),
                _ => None,
            };
            let (keys, limit): (&[_], _) = match op {
                BinaryOp::Equal => (&[least, most], beyond(0)),
                BinaryOp::GreaterOrEqual => (&[least], beyond(0)),
                BinaryOp::Greater => (&[least], beyond(1)),
                BinaryOp::LessOrEqual => (&[most], beyond(0)),
                BinaryOp::Less => (&[most], beyond(-1)),
                _ => return,
            };
            keys.iter().for_each(|&key| limit.iter().for_each(|limit| schema[key] = limit.clone()));
        };
        match &holds.kind {
            ExprKind::Binary { op: BinaryOp::And, left, right } => {
                [left, right].into_iter().for_each(|side| self.bound(side, local, schema))
            }
            ExprKind::Binary { op, left, right } => {
                note(left, *op, right);
                note(right, op.flipped(), left);
            }
            ExprKind::Within { value, low, high, inclusive } => {
                note(value, BinaryOp::GreaterOrEqual, low);
                note(value, if *inclusive { BinaryOp::LessOrEqual } else { BinaryOp::Less }, high);
            }
            _ => {}
        }
    }
}

/// A list with one item of each schema.
fn row(mut items: Vec<Json>) -> Json {
    match items.len() {
        1 => json!({ "type": "array", "items": items.remove(0), "minItems": 1, "maxItems": 1 }),
        count => json!({ "type": "array", "prefixItems": items, "minItems": count, "maxItems": count }),
    }
}

fn described(mut schema: Json, text: Option<&str>) -> Json {
    if let Some(text) = text {
        let known = schema["description"].as_str().map(|known| format!("{known}\n")).unwrap_or_default();
        schema["description"] = (known + text).into();
    }
    schema
}
