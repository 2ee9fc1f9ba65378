"""Prints what a module offers, as the `Outline` of draft.rs. It parses the file, and runs none of it."""

from __future__ import annotations

import ast
import json
import sys
import tokenize

Type = tuple[str, list["Type"]]

UNKNOWN: Type = ("?", [])
PLAIN = {
    "bool": "Bool",
    "int": "Int",
    "float": "Float",
    "str": "String",
    "bytes": "Bytes",
    "date": "Date",
    "datetime": "Instant",
    "timedelta": "Duration",
    "UUID": "Uuid",
}
NEVER_MEANT = {"AssertionError", "NotImplementedError"}
GENERIC = {
    "list": "List",
    "sequence": "List",
    "iterable": "List",
    "set": "Set",
    "frozenset": "Set",
    "dict": "Map",
    "mapping": "Map",
    "optional": "Option",
    "tuple": "",
}


def last_name(node: ast.expr | None) -> str:
    """The `date` of `date`, `datetime.date` and `date(...)`."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


class Reader:
    def __init__(self) -> None:
        self.aliases: dict[str, ast.expr] = {}
        self.records: dict[str, list[tuple[str, Type]]] = {}
        self.enums: dict[str, list[str]] = {}
        self.functions: list[dict[str, object]] = []

    def convert(self, node: ast.expr | None, title: str) -> Type:
        """`title` names a `Literal` that is written in place."""
        if isinstance(node, ast.Constant):
            if isinstance(node.value, str):
                return self.convert(ast.parse(node.value, mode="eval").body, title)
            return ("", []) if node.value is None else UNKNOWN
        if isinstance(node, ast.BinOp):
            parts = [self.convert(side, title) for side in (node.left, node.right)]
            present = [part for part in parts if part != ("", [])]
            return ("Option", present) if len(present) == 1 else UNKNOWN
        if isinstance(node, ast.Subscript):
            arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            return self.generic(last_name(node.value).lower(), arguments, title)
        name = last_name(node)
        if name in self.aliases:
            # It is out of the table meanwhile, since it may lead back to itself.
            alias = self.aliases.pop(name)
            converted, self.aliases[name] = self.convert(alias, name), alias
            return converted
        return (PLAIN.get(name, name), []) if name and name.lower() not in GENERIC else UNKNOWN

    def generic(self, name: str, arguments: list[ast.expr], title: str) -> Type:
        constants = [argument.value for argument in arguments if isinstance(argument, ast.Constant)]
        if name == "literal":
            spellings = [constant for constant in constants if isinstance(constant, str)]
            title = "".join(word[:1].upper() + word[1:] for word in title.split("_"))
            is_enum = len(spellings) == len(arguments) and self.enums.setdefault(title, spellings) == spellings
            return (title, []) if is_enum else UNKNOWN
        if name == "annotated":
            return self.convert(arguments[0], title)
        if name == "tuple" and ... in constants:
            name, arguments = "list", arguments[:1]
        return (GENERIC.get(name, "?"), [self.convert(argument, title) for argument in arguments])

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef, owner: str = "") -> None:
        decorators = {last_name(decorator) for decorator in node.decorator_list}
        if node.name.startswith("_") or decorators & {"property", "setter", "overload"}:
            return
        given = [*node.args.posonlyargs, *node.args.args][bool(owner) and "staticmethod" not in decorators :]
        parameters = [(parameter.arg, self.convert(parameter.annotation, parameter.arg)) for parameter in given]
        keywords = zip(node.args.kwonlyargs, node.args.kw_defaults)
        parameters += [(keyword.arg, UNKNOWN) for keyword, default in keywords if default is None]
        result = self.convert(node.returns, node.name)
        raised = {last_name(part.exc) for part in ast.walk(node) if isinstance(part, ast.Raise)}
        raises = [name for name in raised if name[:1].isupper() and name not in NEVER_MEANT]
        self.functions.append({"path": owner + node.name, "parameters": parameters, "result": result, "raises": raises})

    def declared_class(self, node: ast.ClassDef) -> None:
        bases = [last_name(base) for base in node.bases]
        marks = {*bases, *map(last_name, node.decorator_list)}
        methods = [part for part in node.body if isinstance(part, (ast.FunctionDef, ast.AsyncFunctionDef))]
        if any(base.endswith("Enum") for base in bases):
            self.enums[node.name] = [last_name(part.targets[0]) for part in node.body if isinstance(part, ast.Assign)]
        elif marks & {"dataclass", "define", "frozen", "BaseModel", "TypedDict", "NamedTuple", *self.records}:
            fields = [(last_name(part.target), part.annotation) for part in node.body if isinstance(part, ast.AnnAssign)]
            own = [(name, self.convert(written, name)) for name, written in fields if "ClassVar" not in ast.dump(written)]
            self.records[node.name] = [field for base in bases for field in self.records.get(base, [])] + own
        elif not any(it.name == "__init__" and len(it.args.args) > len(it.args.defaults) + 1 for it in methods):
            for method in methods:
                self.function(method, node.name + ".")

    def statement(self, node: ast.stmt) -> None:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            self.function(node)
        elif isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            self.declared_class(node)
        elif isinstance(node, ast.Assign) and isinstance(node.value, (ast.Name, ast.Subscript, ast.BinOp)):
            self.aliases[last_name(node.targets[0])] = node.value


def main() -> None:
    reader = Reader()
    try:
        with tokenize.open(sys.argv[1]) as file:
            for statement in ast.parse(file.read(), sys.argv[1]).body:
                reader.statement(statement)
    except (SyntaxError, UnicodeError) as error:
        sys.exit(str(error))
    records, enums = list(reader.records.items()), list(reader.enums.items())
    print(json.dumps({"records": records, "enums": enums, "functions": reader.functions}))


main()
