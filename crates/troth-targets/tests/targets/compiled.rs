//! How Java, C# and Go projects are laid out.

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
    project.write("Core/Core.csproj", &csproj(""));
    project.write("Core/Rates.cs", "public static class Rates { public static decimal Tax() => 0.2m; }");
    project.write("Shop/Shop.csproj", &csproj(r#"<ProjectReference Include="..\Core\Core.csproj" />"#));
    project.write("Shop/Till/Till.cs", "namespace Shop; class Till { decimal Tax(decimal net) => net * Rates.Tax(); }");
    project.check(&[
        ("Shop/Till/Till.cs:Till.Tax", "net: decimal -> decimal", r#""10""#, r#""2.0""#),
        ("Shop/Shop.csproj:Shop.Till.Tax", "net: decimal -> decimal", r#""5""#, r#""1.0""#),
    ]);
    project.bind("Shop/Shop.csproj:Shop.Till.Tax", "net: decimal -> decimal");
    assert!(project.target().files().contains(&project.root.join("Core/Rates.cs")));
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
