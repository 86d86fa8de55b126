//! Lists the embedded class library and the demos, so that they can be compiled into the binary.

use std::fmt::Write;
use std::fs;
use std::path::Path;

const LIBRARY: &str = "src/classpath/embedded/classes";
const DEMOS: &str = "examples/demos";

/// Returns the source of the statics `LIBRARY` and `DEMOS`.
pub fn generate() -> String {
    println!("cargo::rerun-if-changed={LIBRARY}");
    println!("cargo::rerun-if-changed={DEMOS}");
    let mut mains = files(Path::new(DEMOS), "", ".java");
    mains.sort_by_key(|main| main != "Tour");

    let mut source = format!("static LIBRARY: Classes = {};\nstatic DEMOS: &[Demo] = &[\n", classes(LIBRARY));
    for main in mains {
        let words = main.chars().flat_map(|c| c.is_uppercase().then_some('-').into_iter().chain(c.to_lowercase()));
        let name: String = words.skip(1).collect();
        let text = |extension: &str| {
            let path = format!("{DEMOS}/{main}.{extension}");
            fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}")).replace('\r', "")
        };
        let (java, output) = (text("java"), text("out"));
        let mut header = java.lines().map_while(|line| line.strip_prefix("// "));
        let summary = header.next().unwrap_or_else(|| panic!("{main}.java does not start with a summary"));
        let options = header.find_map(|line| line.strip_prefix("options:")).unwrap_or_default();
        let options: Vec<&str> = options.split_whitespace().collect();
        let classes = classes(&format!("{DEMOS}/classes/{main}"));
        writeln!(
            source,
            "Demo {{ name: {name:?}, summary: {summary:?}, main_class: {main:?}, options: &{options:?}, \
             source: {java:?}, output: {output:?}, classes: {classes} }},"
        )
        .expect("strings grow");
    }
    source + "];\n"
}

fn classes(folder: &str) -> String {
    let entry = |name: String| {
        let path = format!("/{folder}/{name}.class");
        format!("({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),\n")
    };
    format!("&[\n{}]", files(Path::new(folder), "", ".class").into_iter().map(entry).collect::<String>())
}

/// The sorted paths of the files below a folder that end in `suffix`, without it.
pub fn files(folder: &Path, prefix: &str, suffix: &str) -> Vec<String> {
    let mut found = Vec::new();
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    for entry in entries.map(|entry| entry.expect("the folder is readable")) {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            found.extend(files(&entry.path(), &format!("{name}/"), suffix));
        } else {
            found.extend(name.strip_suffix(suffix).map(str::to_owned));
        }
    }
    found.sort();
    found
}
