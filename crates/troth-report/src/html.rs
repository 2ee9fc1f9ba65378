//! One page that needs no other file. It carries the report as data, which its script shows as text.

use serde_json::json;
use troth_engine::Overview;
use troth_evidence::{Exit, Report};

pub const MARK: &str = "<meta name=\"generator\" content=\"troth\">";

const STYLE: &str = include_str!("../page/style.css");
const SCRIPT: &str = concat!(
    include_str!("../page/elements.js"),
    include_str!("../page/checks.js"),
    include_str!("../page/diagrams.js"),
    include_str!("../page/source.js"),
    include_str!("../page/main.js"),
);

pub fn page(report: &Report, specs: Option<&Overview>) -> String {
    let is_clean = report.exit() == Exit::Clean;
    let head =
        json!({"verdict": report.verdict(), "isClean": is_clean, "objections": report.objections(), "specs": specs});
    // With no `<`, nothing in the data can end its element.
    let data = serde_json::to_string(&(head, report)).expect("it is plain data").replace('<', "\\u003c");
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
{MARK}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Troth report</title>
<style>{STYLE}</style>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="data">{data}</script>
<script type="module">{SCRIPT}</script>
</body>
</html>
"#
    )
}
