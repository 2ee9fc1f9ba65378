//! How Java, C# and Go projects are laid out.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use troth_targets::Language;

use crate::support::Project;

#[test]
fn java_runs_from_a_class_path_and_a_broken_file_blocks_only_itself() {
    let mut project = Project::new(Language::Java);
    project.write("lib/Fees.java", "package acme; public class Fees { static long of(long n) { return n + 1; } static int of(int n) { return 0; } }");
    assert!(
        Command::new("javac")
            .args(["-d", "classes", "lib/Fees.java"])
            .current_dir(&project.root)
            .status()
            .unwrap()
            .success()
    );
    project.write("Broken.java", "class Broken { static int one() { return missing; } }");
    project.write("Model.java", "record Money(String text) { public String toString() { return text; } }");
    project.write(
        "Till.java",
        "class Till { static Money same(Money money) { return money; } static int small(int n) { return n; } }",
    );
    project.settings.paths.push("classes".into());
    project.check(&[
        ("acme.Fees.of", "n: int -> int", "1", "2"),
        ("Till.java:same", "money: decimal -> decimal", r#""0.10""#, r#""0.10""#),
        ("Till.java:small", "n: int -> int", "2147483648", "out of range: *2147483648"),
        ("Broken.java:Broken.one", "-> int", "", "blocked: *Broken.java:1*cannot find symbol*"),
    ]);
}

#[test]
fn a_csharp_project_builds_with_its_references_and_is_not_written_to() {
    let mut project = Project::new(Language::CSharp);
    let csproj = |items: &str| {
        format!(
            r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup><ItemGroup>{items}</ItemGroup></Project>"#
        )
    };
    let shared = r#"<Project><ItemGroup><Compile Include="$(MSBuildThisFileDirectory)*.cs" /></ItemGroup></Project>"#;
    let import = r#"<Import Project="..\Shared\Shared.projitems" /></Project>"#;
    project.write("Core/Core.csproj", &csproj("").replace("</Project>", import));
    project.write("Shared/Shared.projitems", shared);
    project.write("Shared/Rates.cs", "public static class Rates { public static decimal Tax() => 0.2m; }");
    project.write("Shop/Shop.csproj", &csproj(r#"<ProjectReference Include="..\Core\Core.csproj" />"#));
    project.write("Shop/Till/Till.cs", "namespace Shop; class Till { decimal Tax(decimal net) => net * Rates.Tax(); }");
    project.check(&[
        ("Shop/Till/Till.cs:Till.Tax", "net: decimal -> decimal", r#""10""#, r#""2.0""#),
        ("Shop/Shop.csproj:Shop.Till.Tax", "net: decimal -> decimal", r#""5""#, r#""1.0""#),
    ]);
    project.bind("Shop/Shop.csproj:Shop.Till.Tax", "net: decimal -> decimal");
    let inputs =
        ["Core/Core.csproj", "Shared/Rates.cs", "Shared/Shared.projitems", "Shop/Shop.csproj", "Shop/Till/Till.cs"];
    assert_eq!(project.target().files(), inputs.map(|name| project.root.join(name)));
    assert!(["Shop/obj", "Shop/bin", "Core/obj"].iter().all(|output| !project.root.join(output).exists()));
}

#[test]
fn go_calls_unexported_code_in_a_command_with_no_module() {
    let mut project = Project::new(Language::Go);
    project.write(
        "main.go",
        "package main\nfunc main() { panic(1) }\nfunc half(n uint8) (uint8, bool) { return n / 2, n%2 == 0 }\n",
    );
    project.check(&[
        ("main.go:half", "n: int -> option(int)", "8", "4"),
        ("main.go:half", "n: int -> option(int)", "7", "null"),
        ("main.go:half", "n: int -> option(int)", "-1", "out of range: uint8 cannot hold -1"),
    ]);
    assert!(!project.root.join("go.mod").exists());
}

#[test]
fn java_folders_keep_their_own_classes() {
    let mut project = Project::new(Language::Java);
    for (folder, rate) in [("A", 1), ("B", 2)] {
        let fees = format!("class {folder} {{ static int fee() {{ return shop.Rate.VALUE; }} }}");
        project.write(&format!("{folder}/{folder}.java"), &fees);
        let rate = format!("package shop; public class Rate {{ public static int VALUE = {rate}; }}");
        project.write(&format!("{folder}/shop/Rate.java"), &rate);
    }
    project.check(&[("A/A.java:fee", "-> int", "", "1"), ("B/B.java:fee", "-> int", "", "2")]);
}

#[test]
fn loose_csharp_takes_the_type_beside_it_and_guesses_no_other() {
    let mut project = Project::new(Language::CSharp);
    for (folder, rate) in [("A", 1), ("B", 2)] {
        let fees = format!("class {folder} {{ static int Fee() => Rate.Value; }}");
        project.write(&format!("{folder}/{folder}.cs"), &fees);
        project.write(&format!("{folder}/Rate.cs"), &format!("class Rate {{ public const int Value = {rate}; }}"));
    }
    project.write("Top.cs", "class Top { static int Fee() => Rate.Value; }");
    project.write("Lazy.cs", "class Lazy { static IEnumerable<int> Run(int n) { yield return 1 / n; } }");
    project.check(&[
        ("A/A.cs:Fee", "-> int", "", "1"),
        ("B/B.cs:Fee", "-> int", "", "2"),
        ("Top.cs:Fee", "-> int", "", "blocked: *already contains a definition for 'Rate'*"),
        ("Lazy.cs:Run", "n: int -> unit", "0", "failed: DivideByZeroException*"),
    ]);
}

#[test]
fn go_errors_are_heard_however_they_come() {
    let code = r#"package main
import "math/big"
type Invalid struct{}
func (*Invalid) Error() string { return "invalid" }
type Seats struct{}
func (*Seats) UnmarshalText([]byte) error { return &Invalid{} }
func price(Seats) int { return 1 }
func whole(big.Int) int { return 1 }
func validate(fails bool) *Invalid { if fails { return &Invalid{} }; return nil }
func later(fails bool) <-chan error { c := make(chan error, 1); if fails { c <- &Invalid{} }; close(c); return c }
"#;
    let mut project = Project::new(Language::Go);
    project.write("main.go", &format!("{code}func main() {{}}"));
    project.check(&[
        ("main.go:price", "seats: int -> int", "1", "refused: None invalid"),
        ("main.go:whole", "n: decimal -> int", r#""0.5""#, "out of range: *"),
        ("main.go:validate", "fails: bool -> unit?", "true", "refused: None invalid"),
        ("main.go:validate", "fails: bool -> unit?", "false", "null"),
        ("main.go:later", "fails: bool -> unit?", "true", "refused: None invalid"),
        ("main.go:later", "fails: bool -> unit?", "false", "null"),
    ]);
}

#[test]
fn go_is_rebuilt_for_whatever_changes_the_program() {
    let code = r#"package m
import ("embed"; "example.invalid/dep")
//go:embed data
var data embed.FS
var extra = 0
func Sum() int { all, _ := data.ReadDir("data/in"); return len(all) + extra + dep.N }
"#;
    let extra = |n: u32| format!("package m\nfunc init() {{ extra = {n} }}\n");
    let mut project = Project::new(Language::Go);
    project.write("go.mod", "module m\ngo 1.22\nrequire example.invalid/dep v1.0.0\n");
    project.write("vendor/modules.txt", "# example.invalid/dep v1.0.0\n## explicit\nexample.invalid/dep\n");
    project.write("vendor/example.invalid/dep/dep.go", "package dep\nconst N = 0\n");
    project.write("m.go", code);
    project.write("data/in/a.txt", "");
    project.write("extra.go", &format!("//go:build ignore\n\n{}", extra(10)));
    // This toolchain moves an older file into place just after it has compiled.
    let (go, root) = (project.settings.runtime.replace("./go".into()).unwrap(), project.root.display());
    let late = format!("cd '{root}'; [ \"$1\" = build ] && [ -f late ] && mv late extra.go");
    project.write("go", &format!("#!/bin/sh\n'{}' \"$@\" || exit\n{late}\nexit 0\n", go.display()));
    fs::set_permissions(project.root.join("go"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut after = |path: &str, text: &str, sum: &str| {
        project.write(path, text);
        project.check(&[("m.go:Sum", "-> int", "", sum)]);
    };
    after("notes.txt", "", "1");
    after("data/in/b.txt", "", "2");
    after("extra.go", &extra(10), "12");
    after("vendor/example.invalid/dep/dep.go", "package dep\nconst N = 100\n", "112");
    after("late", &extra(20), "112");
    after("data/in/c.txt", "", "113");
    after("notes.txt", "", "123");
}
