//! Reads JSON from outside as a value of a type, or says which part is wrong.

use serde_json::Value as Json;
use troth_library::{List, Map, Set, Value};
use troth_runtime::json::from_json;
use troth_runtime::{Machine, Step, show};
use troth_sema::program::{Condition, EnumKind, FunctionId, LocalId, Type, TypeId};
use troth_syntax::Sources;

use crate::brief;

/// The most of a value that a message shows, in bytes.
const ROOM: usize = 120;
/// Below this, a float holds every whole number.
const EXACT: f64 = (1_u64 << 53) as f64;

pub struct Reader<'r, 'p> {
    pub machine: &'r mut Machine<'p>,
    pub sources: &'r Sources,
}

/// Where a part is within the whole, as in `items[2].price`.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub path: &'a str,
    /// Whether an object may have keys that are not fields.
    pub allows_more: bool,
}

impl Place<'_> {
    fn name(self) -> String {
        if self.path.is_empty() { "it".into() } else { format!("`{}`", self.path) }
    }

    fn field(self, name: &str) -> String {
        if self.path.is_empty() { name.into() } else { format!("{}.{name}", self.path) }
    }
}

impl Reader<'_, '_> {
    /// Within the type's own refinements too.
    pub(crate) fn value(&mut self, id: TypeId, json: &Json, place: Place) -> Result<Value, String> {
        let program = self.machine.program();
        let item_at = |index: usize| format!("{}[{index}]", place.path);
        let mut items = |item: TypeId, all: &[Json]| {
            let read = |(index, json)| self.value(item, json, Place { path: &item_at(index), ..place });
            all.iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()
        };
        match (&program[id], json) {
            // To JSON Schema `5.0` is an integer, and data frames write one so.
            (Type::Int, _)
                if let Some(whole) =
                    json.as_f64().filter(|&it| json.is_f64() && it.fract() == 0.0 && it.abs() < EXACT) =>
            {
                Ok((whole as i64).into())
            }
            (&Type::List(item), Json::Array(all)) => Ok(items(item, all)?.into_iter().collect::<List>().into()),
            (&Type::Set(item), Json::Array(all)) => Ok(items(item, all)?.into_iter().collect::<Set>().into()),
            (&Type::Map(TypeId::STRING, item), Json::Object(entries)) => {
                let entries = entries.iter().map(|(key, json)| {
                    Ok((key.as_str().into(), self.value(item, json, Place { path: &place.field(key), ..place })?))
                });
                Ok(entries.collect::<Result<Map, String>>()?.into())
            }
            (Type::Enum(option), _) if option.kind == EnumKind::Option && !json.is_null() => {
                Ok(Some(self.value(option.variants[1].values[0], json, place)?).into())
            }
            (Type::Record(record), Json::Object(given)) if record.secret().is_none() => {
                let fields: Vec<_> = record.fields.iter().map(|field| (field.name.as_str(), field.ty)).collect();
                let values = self.fields(&fields, given, place)?;
                record.validator.map_or(Ok(()), |validator| self.require(validator, &values, place))?;
                Ok(Value::data(0, values))
            }
            (ty, _) => {
                let name = show::type_name(program, id);
                let value = from_json(program, id, json).ok_or_else(|| {
                    let found = match json {
                        _ if program.secret(id).is_some() => "something else".into(),
                        Json::Array(all) => format!("a list of {}", all.len()),
                        Json::Object(_) => "an object".into(),
                        scalar => brief(&scalar.to_string()),
                    };
                    let variants = if let Type::Enum(declared) = ty { &declared.variants[..] } else { &[] };
                    let names: Vec<_> = variants.iter().map(|variant| variant.name.as_str()).collect();
                    let names = if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) };
                    format!("{} must be of type `{name}`{names}, and is {found}", place.name())
                })?;
                let outside = |_| format!("{} holds a value that is outside a refinement in `{name}`", place.name());
                self.machine.admit(id, &value).map(|()| value).map_err(outside)
            }
        }
    }

    pub(crate) fn fields(
        &mut self,
        fields: &[(&str, TypeId)],
        given: &serde_json::Map<String, Json>,
        place: Place,
    ) -> Result<Vec<Value>, String> {
        let read = |&(name, ty): &(&str, TypeId)| {
            let path = &place.field(name);
            let value = self.value(ty, given.get(name).unwrap_or(&Json::Null), Place { path, ..place });
            value.map_err(|flaw| if given.contains_key(name) { flaw } else { format!("`{path}` is missing") })
        };
        let values = fields.iter().map(read).collect::<Result<_, _>>()?;
        match given.keys().find(|key| !place.allows_more && fields.iter().all(|(name, _)| name != key)) {
            Some(key) => Err(format!("`{}` is not a field", brief(&place.field(key)))),
            None => Ok(values),
        }
    }

    /// The preconditions of a validator or a check, on the values of its parameters.
    pub(crate) fn require(&mut self, id: FunctionId, values: &[Value], place: Place) -> Result<(), String> {
        let function = &self.machine.program()[id];
        let locals: Vec<_> = function.parameters.iter().map(|parameter| parameter.local).collect();
        // One compiled call is the quick way to learn that all is well.
        if function.kind == troth_sema::program::FunctionKind::Validator {
            let entry = self.machine.function(id, Default::default());
            if matches!(self.machine.evaluate(entry, values), Step::Done(_)) {
                return Ok(());
            }
        }
        self.hold(id, &function.requires, &locals, values, |name| place.field(name))
    }

    /// `path` gives the place of the local that a broken condition is about.
    pub(crate) fn hold(
        &mut self,
        id: FunctionId,
        conditions: &[Condition],
        locals: &[LocalId],
        values: &[Value],
        path: impl Fn(&str) -> String,
    ) -> Result<(), String> {
        let program = self.machine.program();
        for Condition { holds, .. } in conditions {
            let entry = self.machine.fragment(id, holds, locals.into());
            if matches!(self.machine.evaluate(entry, values), Step::Done(truth) if truth.word() != 0) {
                continue;
            }
            let about = holds.free_locals().into_iter().max();
            let index = locals.iter().position(|&local| Some(local) == about).unwrap_or(0);
            let local = program[id].local(locals[index]);
            let name = Place { path: &path(&local.name), allows_more: false }.name();
            let value = show::abridged(program, local.ty, &values[index], ROOM);
            return Err(format!("{name} is {value}, and must meet `{}`", brief(self.sources.text(holds.span))));
        }
        Ok(())
    }
}
