use super::*;
use crate::classfile::{Bytes, Text, TextBuf};
use crate::layout::{Flags, Origin, Release, Settings};

fn settings(release: Release, option: &str) -> Settings {
    let mut flags = Flags::default();
    flags.parse(option).unwrap();
    flags.finish(release, None).unwrap()
}

fn embedded() -> Search {
    Search::new(None, None).unwrap()
}

fn plain(text: String) -> String {
    anstream::adapter::strip_str(&text).to_string()
}

/// Classes with nothing but a name and a superclass.
struct Bare(Vec<(String, String)>);

impl Source for Bare {
    fn find(&self, name: Text<'_>) -> Result<Option<(Bytes, Origin)>, String> {
        let Ok(index) = self.0.binary_search_by(|(own, _)| own.as_bytes().cmp(name.as_bytes())) else {
            return embedded().find(name);
        };
        let mut bytes = b"\xca\xfe\xba\xbe\0\0\0\x34\0\x05\x07\0\x03\x07\0\x04".to_vec();
        for text in [&self.0[index].0, &self.0[index].1] {
            bytes.extend([1, 0, text.len() as u8].into_iter().chain(text.bytes()));
        }
        bytes.extend(b"\0\x21\0\x01\0\x02\0\0\0\0\0\0\0\0");
        Ok(Some((bytes.into(), Origin::Application)))
    }

    fn names(&self) -> Vec<TextBuf> {
        self.0.iter().map(|(name, _)| TextBuf::from(&**name)).collect()
    }
}

fn bare(classes: &[(&str, &str)]) -> Bare {
    Bare(classes.iter().map(|&(name, superclass)| (name.into(), superclass.into())).collect())
}

fn line(source: &dyn Source, typed: &str) -> Result<String, String> {
    let mut catalog = Catalog::new(source);
    let subject = catalog.resolve(typed)?;
    Ok(tsv(&Layouts::new(&catalog, &settings(Release::Jdk17, "")).of(&subject)))
}

#[test]
fn a_table_accounts_for_every_byte() {
    let (search, settings) = (embedded(), settings(Release::Jdk17, ""));
    let mut catalog = Catalog::new(&search);
    let subjects = ["String", "byte[21]"].map(|name| catalog.resolve(name).unwrap());
    let layouts = Layouts::new(&catalog, &settings);
    insta::assert_snapshot!(plain(subjects.iter().map(|subject| table(&layouts.of(subject))).collect()), @r"
    java.lang.String: 24 bytes (header 12, data 10, unused 2)
      offset  size  bytes     type    what
           0     8  HHHHHHHH          mark word
           8     4  HHHH              class pointer
          12     4      ####  int     String.hash
          16     1  #         byte    String.coder
          17     1   v        byte    String.flags (added by the VM)
          18     2    ..              (gap)
          20     4      rrrr  byte[]  String.value
    byte[21]: 40 bytes (header 16, data 21, unused 3)
      offset  size  bytes             type  what
           0     8  HHHHHHHH                mark word
           8     4  HHHH                    class pointer
          12     4      HHHH          int   length
          16    21  ###############>  byte  21 elements
          37     3       ...                (padding)
    ");
}

#[test]
fn a_comparison_shows_what_compact_headers_save() {
    let search = embedded();
    let mut catalog = Catalog::new(&search);
    let long = catalog.resolve("Long").unwrap();
    let columns = ["", "-XX:+UseCompactObjectHeaders"].map(|option| settings(Release::Jdk25, option));
    let objects = columns.each_ref().map(|settings| Layouts::new(&catalog, settings).of(&long));
    insta::assert_snapshot!(plain(comparison(&["25".into(), "compact".into()], &objects)), @r"
    java.lang.Long
                        25  compact
      long Long.value  @16       @8
      header bytes      12        8
      data bytes         8        8
      unused bytes       4        0
      size              24       16
      change                 -33.3%
    ");
    assert!(json(&objects[0]).contains(r#",{"offset":12,"size":4,"role":"gap"},"#));
}

#[test]
fn names_are_found_as_people_type_them() {
    let node = line(&embedded(), "java.util.HashMap$Node").unwrap();
    assert!(node.starts_with("java.util.HashMap$Node\t32\tjava.util.HashMap$Node.hash@12,"), "{node}");
    for typed in ["java.util.HashMap.Node", "java/util/HashMap$Node.class", "HashMap.Node<K, V>", "Node"] {
        assert_eq!(line(&embedded(), typed).as_ref(), Ok(&node), "{typed}");
    }
    assert_eq!(line(&embedded(), "String[][3]").unwrap(), "java.lang.String[][3]\t32\tbase@16");
    assert_eq!(line(&embedded(), "long[2147483647]").unwrap(), "long[2147483647]\t17179869192\tbase@16");
}

#[test]
fn a_simple_name_means_a_top_level_class_before_a_nested_one() {
    let source = bare(&[("p/A$List", "java/lang/Object"), ("p/List", "java/lang/Object")]);
    assert_eq!(line(&source, "List").unwrap(), "p.List\t16\t");
}

#[test]
fn a_bad_name_gets_its_cause() {
    for (typed, cause) in [
        ("java.util.HashMpa", "class not found. Did you mean java.util.HashMap?"),
        ("arraylist", "class not found. Did you mean java.util.ArrayList?"),
        ("Cursor", "ambiguous. Did you mean java.util.AbstractList$Cursor or java.util.HashMap$Cursor?"),
        ("", "class not found"),
        ("Absent[1]", "class not found"),
        ("int[]", "an array needs a length"),
        ("int[-1]", "an array needs a length"),
        ("int[2][3]", "only the last brackets"),
    ] {
        let error = line(&embedded(), typed).unwrap_err();
        assert!(error.starts_with(cause), "{typed}: {error}");
    }
}

#[test]
fn a_broken_hierarchy_is_an_error() {
    let source = bare(&[("A", "B"), ("B", "A"), ("C", "p/Gone"), ("D", "java/lang/Runnable")]);
    assert_eq!(line(&source, "A").unwrap_err(), "A is its own superclass");
    assert_eq!(line(&source, "C").unwrap_err(), "its superclass p.Gone is not on the class path");
    assert_eq!(line(&source, "D").unwrap_err(), "its superclass java.lang.Runnable is an interface");
}

#[test]
fn a_very_deep_hierarchy_needs_no_stack() {
    let name = |depth: u32| if depth == 0 { "java/lang/Object".into() } else { format!("C{depth:06}") };
    let source = Bare((1..=50_000).map(|depth| (name(depth), name(depth - 1))).collect());
    assert_eq!(line(&source, "C050000").unwrap(), "C050000\t16\t");
}

#[test]
fn control_characters_in_a_name_stay_text() {
    assert_eq!(line(&bare(&[("a\tb\x1b", "java/lang/Object")]), "a\tb\x1b").unwrap(), "a\\tb\\u{1b}\t16\t");
}

#[test]
fn a_class_file_brings_its_superclass_and_a_folder_all_its_classes() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/demos/classes/New");
    let mut search = embedded();
    assert_eq!(search.add(&format!("{folder}/Point.class")), Ok(Some(vec!["Point".into()])));
    assert_eq!(line(&search, "Point").unwrap(), "Point\t32\tShape.visible@12,Point.y@16,Point.x@24");
    assert_eq!(embedded().add(folder), Ok(Some(vec!["New".into(), "Point".into(), "Shape".into()])));
    assert_eq!(embedded().add("Point"), Ok(None));
    assert!(embedded().add("absent.jar").is_err());
}
