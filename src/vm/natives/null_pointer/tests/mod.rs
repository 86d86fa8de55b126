//! `NullPointers.class` is what `javac -XDstringConcat=inline` makes of the source, and `.out` what HotSpot prints.

use std::path::Path;
use std::process::Command;

use crate::vm::{self, Console, Main, Options};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/vm/natives/null_pointer/tests");

fn assert_both_machines_print(expected: &str, folder: &Path) {
    for checked in [true, false] {
        let (console, captured) = Console::capture();
        let (class_path, main) = (Some(folder.into()), Main::Class("NullPointers".into()));
        assert_eq!(vm::run(Options { checked, console, class_path, ..Options::new(main) }).unwrap(), 0);
        assert_eq!(String::from_utf8(captured.stdout()).unwrap(), expected.replace('\r', ""));
    }
}

#[test]
fn the_messages_are_those_recorded_from_hotspot() {
    assert_both_machines_print(include_str!("NullPointers.out"), Path::new(HERE));
}

#[test]
#[ignore = "needs a JDK"]
fn the_messages_are_hotspots_with_and_without_the_names_of_locals() {
    let tools = Path::new(&std::env::var_os("JAVA_HOME").expect("JAVA_HOME names a JDK")).join("bin");
    for names in ["-g", "-g:none"] {
        let (classes, source) = (tempfile::tempdir().unwrap(), Path::new(HERE).join("NullPointers.java"));
        let mut javac = Command::new(tools.join("javac"));
        javac.args([names, "-XDstringConcat=inline", "-d"]).arg(classes.path()).arg(source);
        assert!(javac.status().unwrap().success());
        let java = Command::new(tools.join("java")).arg("-cp").arg(classes.path()).arg("NullPointers").output();
        assert_both_machines_print(&String::from_utf8(java.unwrap().stdout).unwrap(), classes.path());
    }
}
