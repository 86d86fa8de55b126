//! Turns the rules in `spec/*.md` into the `Rule` enum, so that code can name no rule that the spec lacks.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

/// Returns the source of one `rules!` call. `spec/README.md` gives the form of a rule.
pub fn generate() -> String {
    println!("cargo::rerun-if-changed=spec");
    let entries = fs::read_dir("spec").expect("spec/ is readable");
    let mut pages: Vec<PathBuf> = entries.map(|entry| entry.expect("spec/ is readable").path()).collect();
    pages.retain(|path| path.extension().is_some_and(|e| e == "md") && !path.ends_with("README.md"));
    pages.sort();

    let mut source = String::from("rules! {\n");
    for path in pages {
        let page = path.file_name().expect("a page has a name").to_string_lossy();
        let markdown = fs::read_to_string(&path).expect("a page is UTF-8").replace('\r', "");
        for rule in markdown.split("\n### ").skip(1) {
            let mut paragraphs = rule.split("\n\n").map(|p| p.split_whitespace().collect::<Vec<_>>().join(" "));
            let mut next = |what: &str| paragraphs.next().unwrap_or_else(|| panic!("a rule in {page} has no {what}"));
            let (id, text, footer) = (next("id"), next("text"), next("footer"));
            let (basis, section) = footer.trim_matches('*').split_once(" · ").unwrap_or_default();
            let basis = match basis {
                "Required by the JVMS" => "Required",
                "Required by Java SE" => "Platform",
                "HotSpot's behaviour" => "HotSpot",
                "Our choice" => "Choice",
                _ => panic!("{page}: rule {id} does not end in `*LABEL · JVMS §N*`"),
            };
            let variant: String = id.split(['.', '-']).map(|word| word[..1].to_uppercase() + &word[1..]).collect();
            writeln!(source, "{variant}({id:?}, {page:?}, {basis}, {section:?}, {text:?})").expect("strings grow");
        }
    }
    source + "}\n"
}
