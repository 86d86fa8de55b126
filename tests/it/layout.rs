//! `jvmem layout`, alone and against HotSpot.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

fn run(command: &mut Command, stdin: &str) -> Output {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(stdin.as_bytes()).unwrap();
    input.rewind().unwrap();
    command.stdin(input).output().unwrap()
}

fn layout(jdk: &str, arguments: &[&str], stdin: &str) -> (Option<i32>, String, String) {
    let output = run(Command::new(env!("CARGO_BIN_EXE_jvmem")).args(["layout", "--jdk", jdk]).args(arguments), stdin);
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn options_of_java_mix_freely_with_ours_and_with_names() {
    let arguments = ["Object[1]", "-XX:+UseCompactObjectHeaders", "--format", "tsv", "-", "-Xmx40g"];
    let (status, stdout, _) = layout("embedded", &arguments, "int[1]\r\n\r\nint[1]\r\nRunnable\r\n");
    assert_eq!((status, &*stdout), (Some(0), "int[1]\t16\tbase@12\njava.lang.Object[1]\t24\tbase@16\n"));
}

#[test]
fn a_missing_name_is_status_1_and_the_others_are_still_shown() {
    let (status, stdout, stderr) = layout("embedded", &["--format=tsv", "no.Such", "Object"], "");
    assert_eq!((status, &*stdout), (Some(1), "java.lang.Object\t16\t\n"));
    assert!(stderr.contains("no.Such: class not found"), "{stderr}");
}

#[test]
fn bad_usage_is_status_2_with_its_cause() {
    for (arguments, cause) in [
        (&["-XX:+UseCompressdOops", "Object"][..], "Did you mean UseCompressedOops?"),
        (&["--hotspot", "21", "-XX:+UseCompactObjectHeaders", "Object"], "it needs JDK 25"),
        (&["Object", "--hotspot", "9"], "8, 11, 17, 21 and 25"),
        (&["-cp", "absent.jar", "Object"], "absent.jar"),
        (&["Object", "-cp"], "requires class path"),
    ] {
        let (status, _, stderr) = layout("embedded", arguments, "");
        assert!(status == Some(2) && stderr.contains(cause), "{arguments:?}: {stderr}");
    }
}

#[test]
fn json_is_well_formed_whatever_a_class_is_called() {
    let folder = tempfile::tempdir().unwrap();
    let name = "a\"b\\c\né";
    fs::write(folder.path().join("x.class"), random_class(name, "java/lang/Object", &mut fastrand::Rng::with_seed(1)))
        .unwrap();
    let (_, stdout, _) = layout("embedded", &["--format=json", "--compare", folder.path().to_str().unwrap()], "");
    let document: serde_json::Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!(document["layouts"].as_array().unwrap().len(), 6);
    assert_eq!(document["layouts"][0]["name"], name);
}

/// A class with fields of every kind, some static, and now and then `@Contended` under either of its names.
fn random_class(name: &str, superclass: &str, random: &mut fastrand::Rng) -> Vec<u8> {
    const FIELDS: [&str; 12] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "duration"];
    const TYPES: [&str; 11] = ["Z", "B", "C", "S", "I", "F", "J", "D", "[I", "Ljava/lang/Object;", "[J"];
    const CONTENDED: [&str; 2] = ["Lsun/misc/Contended;", "Ljdk/internal/vm/annotation/Contended;"];
    const GROUPS: [&str; 4] = ["", "x", "y", "z"];
    let others = [name, superclass, "RuntimeVisibleAnnotations", "value"];
    let texts = [&others[..], &FIELDS, &TYPES, &CONTENDED, &GROUPS].concat();
    let index = |text: &str| 3 + texts.iter().position(|&known| known == text).unwrap() as u16;
    let words = |words: &[u16]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<u8>>();
    let attributes = |random: &mut fastrand::Rng, one_in: u8| {
        if random.u8(..one_in) != 0 {
            return words(&[0]);
        }
        let annotation = index(random.choice(CONTENDED).unwrap());
        let body = match GROUPS.get(random.usize(..5)) {
            Some(group) => [words(&[1, annotation, 1, index("value")]), vec![b's'], words(&[index(group)])].concat(),
            None => words(&[1, annotation, 0]),
        };
        [words(&[1, index("RuntimeVisibleAnnotations"), 0, body.len() as u16]), body].concat()
    };

    let mut bytes = [words(&[0xcafe, 0xbabe, 0, 52, 3 + texts.len() as u16]), vec![7, 0, 3, 7, 0, 4]].concat();
    for text in &texts {
        bytes.extend([&[1], &words(&[text.len() as u16])[..], text.as_bytes()].concat());
    }
    let count = random.usize(..=FIELDS.len()) * random.usize(..4).min(1);
    bytes.extend(words(&[if random.u8(..5) == 0 { 0x421 } else { 0x21 }, 1, 2, 0, count as u16]));
    let one_in = random.choice([2, 12, 255, 255]).unwrap();
    for field in &FIELDS[..count] {
        let flags = if random.u8(..8) == 0 { 8 } else { 0 };
        bytes.extend(words(&[flags, index(field), index(random.choice(TYPES).unwrap())]));
        bytes.extend(attributes(random, one_in));
    }
    [bytes, words(&[0]), attributes(random, 12)].concat()
}

#[test]
#[cfg(unix)]
#[ignore = "needs a JDK"]
fn java_base_and_generated_hierarchies_are_laid_out_as_hotspot_lays_them_out() {
    let home = env::var("JAVA_HOME").unwrap();
    let hotspot = |arguments: &[&str], stdin: &str| {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/oracles/layout/hotspot-layout");
        let output = run(Command::new("bash").args([script, &home, "-XX:TieredStopAtLevel=1"]).args(arguments), stdin);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };

    let folder = tempfile::tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(5);
    let mut names = hotspot(&["--list", "java.base"], "");
    let roots = ["java/lang/Object", "java/lang/Object", "java/lang/Thread", "java/lang/ClassLoader", "jdk/jfr/Event"];
    for number in 0..6000 {
        let superclass = match number % 3 {
            0 => random.choice(roots).unwrap().to_owned(),
            _ => format!("G{}", number - 1),
        };
        let name = format!("G{number}");
        fs::write(folder.path().join(format!("{name}.class")), random_class(&name, &superclass, &mut random)).unwrap();
        names += &format!("{name}\n");
    }
    for element in ["boolean", "char", "int", "long", "java.lang.Object", "int[]"] {
        names.extend((0..5).map(|length| format!("{element}[{length}]\n")));
    }

    let mut modes = vec![
        "",
        "-XX:-RestrictContended",
        "-XX:-RestrictContended -XX:-UseCompressedOops",
        "-XX:-RestrictContended -XX:-UseCompressedClassPointers -XX:ContendedPaddingWidth=24 -Xshare:off",
        "-XX:-RestrictContended -XX:ObjectAlignmentInBytes=16 -XX:-EnableContended -Xshare:off",
    ];
    if jvmem::classpath::Jdk::open(Path::new(&home)).unwrap().release() >= 25 {
        modes.push("-XX:-RestrictContended -XX:+UseCompactObjectHeaders");
        modes.push("-XX:+UseCompactObjectHeaders -XX:-UseCompressedOops");
    }
    for mode in modes {
        let mut arguments = vec!["-cp", folder.path().to_str().unwrap()];
        arguments.extend(mode.split_whitespace());
        let wanted = hotspot(&arguments, &names);
        arguments.extend(["--format", "tsv", "-"]);
        let (status, found, stderr) = layout(&home, &arguments, &names);
        for (found, wanted) in found.lines().zip(wanted.lines()) {
            assert_eq!(found, wanted, "{mode}");
        }
        assert_eq!((status, found.len()), (Some(0), wanted.len()), "{mode}: {stderr}");
        assert!(wanted.lines().count() > 11_000);
        println!("{} layouts agree with {mode:?}", wanted.lines().count());
    }
}
