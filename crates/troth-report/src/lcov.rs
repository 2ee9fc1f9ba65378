//! Line and branch coverage as an LCOV tracefile.

use std::fmt::Write;

use troth_evidence::strength::FileCoverage;

use crate::style::safe;

pub const MARK: &str = "\nSF:";

pub fn tracefile(files: &[FileCoverage]) -> String {
    let mut out = String::new();
    for FileCoverage { file, lines, forks } in files {
        _ = writeln!(out, "TN:\nSF:{}", safe(file));
        for (block, fork) in forks.iter().enumerate() {
            let is_reached = fork.ways.iter().any(|(_, is_taken)| *is_taken);
            for (branch, (_, is_taken)) in fork.ways.iter().enumerate() {
                let taken = if *is_taken {
                    "1"
                } else if is_reached {
                    "0"
                } else {
                    "-"
                };
                _ = writeln!(out, "BRDA:{},{block},{branch},{taken}", fork.line);
            }
        }
        let ways = || forks.iter().flat_map(|fork| &fork.ways);
        _ = writeln!(out, "BRF:{}\nBRH:{}", ways().count(), ways().filter(|(_, is_taken)| *is_taken).count());
        lines.iter().for_each(|(line, count)| _ = writeln!(out, "DA:{line},{count}"));
        _ = writeln!(
            out,
            "LF:{}\nLH:{}\nend_of_record",
            lines.len(),
            lines.values().filter(|count| **count > 0).count()
        );
    }
    out
}
