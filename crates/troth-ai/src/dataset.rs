//! The rows of an evaluation, from JSON Lines or CSV.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Map, Value as Json};
use troth_evidence::json::repeated_key;
use troth_evidence::store;
use troth_library::Value;
use troth_runtime::json::from_text;
use troth_sema::program::{EnumKind, FunctionId, Program, Type, TypeId};

use crate::Reader;
use crate::typed::Place;

/// How many bad rows a message lists.
const MOST_LISTED: usize = 5;

/// Rows stay JSON, since values cannot leave their thread.
pub struct Dataset {
    pub rows: Vec<Row>,
    /// The columns that the evaluation does not read.
    pub unread: Vec<String>,
}

pub struct Row {
    pub line: u64,
    json: Json,
}

type Line = (u64, Result<Json, String>);

/// The fields of the evaluation's one parameter, if that is a record, and otherwise its parameters.
fn columns(program: &Program, body: FunctionId) -> (Vec<(&str, TypeId)>, bool) {
    let parameters: Vec<_> = program[body].parameter_locals().map(|local| (local.name.as_str(), local.ty)).collect();
    match parameters[..] {
        [(_, ty)]
            if let Type::Record(record) = &program[ty]
                && record.secret().is_none() =>
        {
            (record.fields.iter().map(|field| (field.name.as_str(), field.ty)).collect(), true)
        }
        _ => (parameters, false),
    }
}

impl Dataset {
    /// Every row is checked here, before anything is asked about one.
    pub fn read(path: &Path, body: FunctionId, reader: &mut Reader) -> Result<Dataset, String> {
        let (name, program) = (path.display(), reader.machine.program());
        let text = store::read_text(path).map_err(|cause| format!("cannot read the dataset `{name}`: {cause}"))?;
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let (columns, _) = columns(program, body);
        let ending = path.extension().map(|ending| ending.to_string_lossy().to_lowercase()).unwrap_or_default();
        let lines = match ending.as_str() {
            "jsonl" | "ndjson" => json_lines(&text, &columns),
            "csv" | "tsv" => separated(&text, program, &columns),
            _ => {
                return Err(format!(
                    "the name of the dataset `{name}` must end in `.jsonl`, `.ndjson`, `.csv` or `.tsv`"
                ));
            }
        };
        let (mut rows, mut flaws) = (Vec::new(), Vec::new());
        for (line, json) in lines {
            match json.map(|json| Row { line, json }).and_then(|row| row.arguments(body, reader).map(|_| row)) {
                Ok(row) => rows.push(row),
                Err(flaw) => flaws.push((line, flaw)),
            }
        }
        if let Some((first, _)) = flaws.first() {
            let others =
                if flaws.len() > 1 { format!(", and {} more after it", flaws.len() - 1) } else { String::new() };
            let listed = flaws.iter().take(MOST_LISTED).map(|(line, flaw)| format!("\n  {name}:{line}: {flaw}"));
            return Err(format!("the dataset has a bad row on line {first}{others}:{}", listed.collect::<String>()));
        }
        let keys: BTreeSet<_> = rows.iter().filter_map(|row| row.json.as_object()).flat_map(Map::keys).collect();
        let unread: Vec<_> =
            keys.iter().filter(|&&key| columns.iter().all(|(name, _)| name != key)).copied().cloned().collect();
        // Or an optional column with a slip in its title would read as `None` throughout.
        for (absent, _) in columns.iter().filter(|(name, _)| keys.iter().all(|key| key != name)) {
            if let Some(near) = troth_syntax::closest(absent, unread.iter().map(String::as_str)) {
                return Err(format!(
                    "the dataset `{name}` has a column `{near}`, and no column `{absent}`; mend its title, or add an empty one"
                ));
            }
        }
        Ok(Dataset { rows, unread })
    }
}

impl Row {
    pub fn arguments(&self, body: FunctionId, reader: &mut Reader) -> Result<Vec<Value>, String> {
        let (program, place) = (reader.machine.program(), Place { path: "", allows_more: true });
        let values = match (columns(program, body), &self.json) {
            ((columns, false), Json::Object(given)) => reader.fields(&columns, given, place)?,
            ((columns, false), _) if columns.len() > 1 => return Err("it must be an object".into()),
            (_, json) => vec![reader.value(program[body].local(program[body].parameters[0].local).ty, json, place)?],
        };
        reader.require(body, &values, place).map(|()| values)
    }
}

/// The column that a title or key means, whatever its letter case.
fn column<'c>(columns: &[(&'c str, TypeId)], title: &str) -> Option<(&'c str, TypeId)> {
    let gist = |name: &str| name.trim().to_lowercase().replace([' ', '-'], "_");
    let exact = columns.iter().find(|(name, _)| *name == title);
    exact.or_else(|| columns.iter().find(|(name, _)| gist(name) == gist(title))).copied()
}

fn json_lines(text: &str, columns: &[(&str, TypeId)]) -> Vec<Line> {
    let twice = |key: &str| format!("it gives `{key}` twice");
    let row = |line: &str| {
        let json =
            serde_json::from_str(line).map_err(|error| format!("it is not JSON, at column {}", error.column()))?;
        repeated_key(line).map_or(Ok(()), |key| Err(twice(&key)))?;
        let Json::Object(given) = json else { return Ok(json) };
        let mut object = Map::new();
        for (key, value) in given {
            let name = column(columns, &key).map_or(&*key, |(name, _)| name);
            object.insert(name.into(), value).map_or(Ok(()), |_| Err(twice(name)))?;
        }
        Ok(object.into())
    };
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    lines.map(|(number, line)| (number, row(line.trim()))).collect()
}

/// Such as `1.200`, which is over a thousand where cells are parted by semicolons.
fn may_be_thousands(cell: &str) -> bool {
    let digits = cell.trim().trim_start_matches('-').split_once('.');
    digits.is_some_and(|(whole, rest)| whole.len() <= 3 && !whole.starts_with('0') && rest.len() == 3)
}

fn separated(text: &str, program: &Program, columns: &[(&str, TypeId)]) -> Vec<Line> {
    // Excel's first line may name the separator. A blank one in its place keeps the numbers of the rest.
    let (named, text) = match text.strip_prefix("sep=").map(str::as_bytes) {
        Some(&[separator, b'\n', ..]) => (Some(separator), &text[5..]),
        _ => (None, text),
    };
    let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let commonest =
        [b';', b'\t', b','].into_iter().max_by_key(|&mark| first.bytes().filter(|&byte| byte == mark).count());
    let (mut file, separator) = (csv::ReaderBuilder::new(), named.or(commonest).unwrap_or(b','));
    file.delimiter(separator).has_headers(false).flexible(true);
    let mut records: Vec<_> = file.from_reader(text.as_bytes()).into_records().flatten().collect();
    records.retain(|record| record.iter().any(|cell| !cell.trim().is_empty()));
    // A record's position is that of any blank lines before it.
    let start = |record: &csv::StringRecord| record.position().map_or((1, 0), |at| (at.line(), at.byte() as usize));
    let line_of = |record| {
        let (line, byte) = start(record);
        line + text[byte..].bytes().take_while(|&byte| byte == b'\n').count() as u64
    };
    let Some((header, rows)) = records.split_first() else { return Vec::new() };
    let title = |title: &str| {
        column(columns, title).map_or((title.trim().to_owned(), TypeId::STRING), |(name, ty)| (name.into(), ty))
    };
    let titles: Vec<_> = header.iter().map(title).collect();
    let doubtful = titles.iter().enumerate().find_map(|(index, (_, ty))| {
        let is_number = [TypeId::DECIMAL, TypeId::FLOAT].contains(&inside(program, *ty).unwrap_or(*ty));
        let mut pointed = rows.iter().filter_map(|row| Some((row, row.get(index).filter(|it| it.contains('.'))?)));
        (separator == b';' && is_number && pointed.clone().all(|(_, cell)| may_be_thousands(cell)))
            .then(|| pointed.next())?
    });
    if let Some((row, cell)) = doubtful {
        let flaw = format!("the point in `{cell}` may mark thousands; remove it, or save the file with commas");
        return vec![(line_of(row), Err(flaw))];
    }
    let count = |name: &str| titles.iter().filter(|(title, _)| title == name).count();
    if let Some((name, _)) =
        columns.iter().find(|&&(name, ty)| count(name) > 1 || count(name) == 0 && inside(program, ty).is_none())
    {
        return vec![(line_of(header), Err(format!("the header must have one column `{name}`")))];
    }
    let row = |record: &csv::StringRecord| {
        // The reader forgives a stray quote, and takes the rows that follow for part of its cell.
        let is_quoted = |cell: &str| text[start(record).1..].contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
        if record.iter().any(|cell| cell.contains('\n') && !is_quoted(cell)) {
            return Err("a quote is never closed; double the quotes inside a quoted cell".into());
        }
        if separator == b'\t' && record.iter().any(|cell| cell.contains('\n') && cell.contains('\t')) {
            return Err("a quote runs on into the next rows; double the quotes inside a quoted cell".into());
        }
        let named = titles.iter().rposition(|(title, _)| !title.is_empty()).map_or(0, |last| last + 1);
        if record.len() < named || record.iter().skip(titles.len()).any(|cell| !cell.trim().is_empty()) {
            return Err(format!("it has {} cells, and the header has {}", record.len(), titles.len()));
        }
        let cells = titles.iter().zip(record).filter(|((title, _), _)| !title.is_empty());
        Ok(cells.map(|((title, ty), text)| (title.clone(), cell(program, *ty, text))).collect())
    };
    rows.iter().map(|record| (line_of(record), row(record))).collect()
}

/// What an `Option` holds.
fn inside(program: &Program, ty: TypeId) -> Option<TypeId> {
    matches!(&program[ty], Type::Enum(option) if option.kind == EnumKind::Option).then(|| program[ty].parts(1)[0])
}

/// A cell in the JSON form of its column's type. What does not fit stays text, for the reader to report.
fn cell(program: &Program, ty: TypeId, text: &str) -> Json {
    let (ty, trimmed) = (program.secret(ty).unwrap_or(ty), text.trim());
    match (&program[ty], inside(program, ty)) {
        (_, Some(_)) if trimmed.is_empty() => Json::Null,
        (_, Some(ty)) => cell(program, ty, text),
        (Type::String, _) => text.into(),
        (Type::Bool, _) if let Ok(truth) = trimmed.to_lowercase().parse::<bool>() => truth.into(),
        (Type::Int, _) if let Ok(number) = trimmed.parse::<i64>() => number.into(),
        (scalar, _) if from_text(scalar, trimmed).is_some() => trimmed.into(),
        (Type::Enum(declared), _) if declared.is_plain() => trimmed.into(),
        _ => serde_json::from_str(trimmed).unwrap_or_else(|_| trimmed.into()),
    }
}
