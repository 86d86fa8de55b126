//! `jvmem layout`.

use std::ffi::OsString;
use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, mem};

use clap::{CommandFactory, FromArgMatches};
use foldhash::HashSet;
use rayon::prelude::*;

use super::common::{Failure, Outcome, OutputFormat, nearest};
use crate::classfile::TextBuf;
use crate::classpath::Jdk;
use crate::layout::{self, Flags, Release, Settings};
use crate::report::layout::{self as report, Catalog, Layouts, Search, Subject, printable};

const HELP: &str = "\
Options of java, spelt as there:
  -cp, -classpath, --class-path PATH
  -XX:±UseCompressedOops   -XX:±UseCompressedClassPointers   -XX:±UseCompactObjectHeaders
  -XX:ObjectAlignmentInBytes=N   -XmxSIZE   -XX:+UseZGC
  -XX:±EnableContended   -XX:±RestrictContended   -XX:ContendedPaddingWidth=N

Examples:
  jvmem layout java.util.HashMap 'int[5]'
  jvmem layout -XX:+UseCompactObjectHeaders --hotspot 25 -cp app.jar com.example.Order
  jvmem layout --compare String
  jvmem layout --format tsv app.jar";

/// Show where HotSpot puts the header and each field of an object
#[derive(clap::Parser)]
#[command(name = "jvmem layout", after_help = HELP)]
pub struct Layout {
    /// The JDK whose classes and rules to use, or `embedded` [default: JAVA_HOME, then the java on PATH]
    #[arg(long, value_name = "HOME")]
    jdk: Option<PathBuf>,
    /// Apply the rules of this release: 8, 11, 17, 21 or 25
    #[arg(long, value_name = "N", value_parser = release)]
    hotspot: Option<Release>,
    /// Put the layouts of several releases side by side
    #[arg(long)]
    compare: bool,
    /// How to print
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
    /// A class, an array such as int[5], a .class file, a jar, a folder, a module of the JDK, or - for names on stdin
    #[arg(value_name = "NAME", required = true, allow_hyphen_values = true)]
    names: Vec<String>,
}

pub fn release(text: &str) -> Result<Release, &'static str> {
    text.parse().ok().and_then(Release::from_feature).ok_or("the rules of 8, 11, 17, 21 and 25 are known")
}

/// The options that are spelt as `java` spells them, which clap cannot parse.
#[derive(Default)]
pub struct JavaOptions {
    class_path: Option<OsString>,
    pub flags: Flags,
    pub max_heap: Option<u64>,
    zgc: bool,
}

impl JavaOptions {
    /// Takes its options out of the arguments, and returns the rest.
    pub fn take(&mut self, mut arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, Failure> {
        let mut rest = Vec::new();
        while let Some(argument) = arguments.next() {
            let text = argument.to_str().unwrap_or_default();
            if matches!(text, "-cp" | "-classpath" | "--class-path") {
                let missing = || Failure::new(format!("{text} requires class path specification"));
                self.class_path = Some(arguments.next().ok_or_else(missing)?);
            } else if let Some(path) = text.strip_prefix("--class-path=") {
                self.class_path = Some(path.into());
            } else if let Some(size) = text.strip_prefix("-Xmx").or_else(|| text.strip_prefix("-XX:MaxHeapSize=")) {
                let invalid = || Failure::new(format!("Invalid maximum heap size: {text}"));
                self.max_heap = Some(layout::parse_size(size).ok_or_else(invalid)?);
            } else if let Some(option) = text.strip_prefix("-XX:") {
                match option.trim_start_matches(['+', '-']) {
                    "UseZGC" => self.zgc = option.starts_with('+'),
                    "UseG1GC" | "UseSerialGC" | "UseParallelGC" | "UseShenandoahGC" | "UseConcMarkSweepGC" => {}
                    _ if self.flags.parse(text)? => {}
                    name => return Err(unrecognized(name)),
                }
            } else if !["-Xms", "-Xmn", "-Xss", "-Xint", "-Xshare:"].iter().any(|inert| text.starts_with(inert)) {
                rest.push(argument);
            }
        }
        if self.zgc {
            self.flags.compressed_references = Some(false);
        }
        Ok(rest)
    }
}

fn unrecognized(option: &str) -> Failure {
    let known = HELP.split_whitespace().filter_map(|word| word.strip_prefix("-XX:"));
    let known = known.map(|name| name.trim_start_matches(['±', '+']).trim_end_matches("=N"));
    let hint = nearest(option.split('=').next().unwrap_or(option), known).map(|name| format!(" Did you mean {name}?"));
    Failure::new(format!(
        "Unrecognized VM option '{}': it is no layout flag.{}",
        printable(option),
        hint.unwrap_or_default()
    ))
}

impl Layout {
    pub fn execute(self) -> Outcome {
        // The first parse only got past java's options, by taking them and all that follows them for names.
        let mut java = JavaOptions::default();
        let rest = java.take(env::args_os().skip(1))?;
        let strict =
            Layout::command().bin_name("jvmem layout").mut_arg("names", |names| names.allow_hyphen_values(false));
        Layout::from_arg_matches(&strict.get_matches_from(rest))?.run(java)
    }

    fn run(mut self, java: JavaOptions) -> Outcome {
        let home = self.jdk.take().or_else(Jdk::locate).filter(|home| home.as_os_str() != "embedded");
        let jdk = home.map(|home| Jdk::open(&home)).transpose()?;
        if jdk.is_none() {
            warn("no JDK is in use, so classes under java.* have the embedded library's fields: pass --jdk HOME");
        }
        let columns = self.columns(jdk.as_ref().map_or(25, |jdk| jdk.release().into()), &java)?;
        let class_path = java.class_path.or_else(|| env::var_os("CLASSPATH"));
        let mut search = Search::new(jdk, class_path.as_deref())?;
        let names = expand(mem::take(&mut self.names), &mut search)?;

        let mut catalog = Catalog::new(&search);
        let (subjects, all_found) = resolve(names, &mut catalog);
        let layouts: Vec<_> = columns.iter().map(|(_, settings)| Layouts::new(&catalog, settings)).collect();
        let mut out = BufWriter::new(anstream::stdout().lock());
        match self.format {
            OutputFormat::Text if self.compare => print_comparisons(&mut out, &subjects, &columns, &layouts)?,
            OutputFormat::Text => {
                if !subjects.is_empty() {
                    writeln!(out, "{}", report::describe(columns[0].1.format))?;
                }
                subjects.iter().try_for_each(|subject| write!(out, "\n{}", report::table(&layouts[0].of(subject))))?;
            }
            OutputFormat::Tsv => {
                let mut lines = Vec::new();
                for ((label, _), layouts) in columns.iter().zip(&layouts) {
                    let end = if self.compare { format!("\t{label}\n") } else { "\n".into() };
                    lines.par_extend(subjects.par_iter().map(|subject| report::tsv(&layouts.of(subject)) + &end));
                }
                // A tab sorts before every character that a name is printed with.
                lines.sort_unstable();
                io::stdout().write_all(lines.concat().as_bytes())?;
            }
            OutputFormat::Json => {
                let objects = subjects.iter().flat_map(|subject| layouts.iter().map(|layouts| layouts.of(subject)));
                let lines: Vec<_> = objects.map(|object| report::json(&object)).collect();
                writeln!(io::stdout(), "{{\"version\":1,\"layouts\":[\n{}\n]}}", lines.join(",\n"))?;
            }
        }
        out.flush()?;
        Ok(ExitCode::from(u8::from(!all_found)))
    }

    /// The settings to lay out under, each with a heading. A comparison starts with the JDK's own release.
    fn columns(&self, feature: u32, java: &JavaOptions) -> Result<Vec<(String, Settings)>, Failure> {
        // The placement changed in 15.
        let newest = if (15..17).contains(&feature) { 17 } else { feature };
        let own = Release::ALL.into_iter().rfind(|release| release.feature() <= newest).unwrap_or(Release::Jdk8);
        if own.feature() != feature && (self.compare || self.hotspot.is_none()) {
            warn(&format!("the rules of JDK {feature} are not known, so those of {} are used", own.feature()));
        }
        let compact = java.flags.compact_headers;
        let mut choices = vec![(self.hotspot.unwrap_or(own), compact)];
        if self.compare {
            let others = self.hotspot.map_or(Release::ALL.to_vec(), |release| vec![release]);
            let mut releases: Vec<_> =
                [own].into_iter().chain(others.into_iter().filter(|&other| other != own)).collect();
            choices = releases.iter().map(|&release| (release, None)).collect();
            releases.retain(|&release| release == Release::Jdk25 && compact != Some(false));
            choices.extend(releases.into_iter().map(|release| (release, Some(true))));
        }

        let mut columns: Vec<(String, Settings)> = Vec::new();
        for (release, compact) in choices {
            let mut flags = java.flags;
            flags.compact_headers = compact;
            let settings = flags.finish(release, java.max_heap)?;
            if columns.iter().all(|(_, earlier)| earlier.format != settings.format) {
                let is_new = |warning: &&&str| columns.iter().all(|(_, earlier)| !earlier.warnings.contains(warning));
                settings.warnings.iter().filter(is_new).for_each(|warning| warn(warning));
                let suffix = if compact == Some(true) { " compact" } else { "" };
                columns.push((format!("{}{suffix}", release.feature()), settings));
            }
        }
        Ok(columns)
    }
}

fn warn(message: &str) {
    anstream::eprintln!("Warning: {message}");
}

enum Name {
    Typed(String),
    /// The internal name of a class in a file, jar, folder or module.
    Listed(TextBuf),
}

fn expand(arguments: Vec<String>, search: &mut Search) -> Result<Vec<Name>, Failure> {
    let mut names = Vec::new();
    for argument in arguments {
        let mut text = String::new();
        let lines = if argument == "-" {
            io::stdin().read_to_string(&mut text).map_err(|error| Failure::new(format!("standard input: {error}")))?;
            text.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|line| !line.is_empty()).collect()
        } else {
            vec![argument.trim()]
        };
        for typed in lines {
            match search.add(typed)? {
                Some(listed) if listed.is_empty() => return Err(Failure::new(format!("{typed}: it holds no class"))),
                Some(mut listed) => {
                    listed.sort_by(|a, b| a.as_bytes().cmp(b.as_bytes()));
                    names.extend(listed.into_iter().map(Name::Listed));
                }
                None => names.push(Name::Typed(typed.to_owned())),
            }
        }
    }
    Ok(names)
}

/// What the names stand for, each once, and whether all were found. The others are named on stderr.
fn resolve(names: Vec<Name>, catalog: &mut Catalog) -> (Vec<Subject>, bool) {
    let likely = |name: &Name| match name {
        Name::Typed(typed) => TextBuf::from(&*typed.replace('.', "/")),
        Name::Listed(name) => name.clone(),
    };
    catalog.read_ahead(names.iter().map(likely).collect());

    let (mut subjects, mut interfaces, mut seen, mut all_found) = (Vec::new(), Vec::new(), HashSet::default(), true);
    for name in names {
        let found = match &name {
            Name::Typed(typed) => catalog.resolve(typed),
            Name::Listed(name) => catalog
                .load(name.as_text())
                .and_then(|class| class.map(Subject::Instance).ok_or("class not found".into())),
        };
        match found {
            Ok(subject) if !seen.insert(subject.clone()) => {}
            Ok(Subject::Instance(class)) if catalog.is_interface(class) => interfaces.push(class),
            Ok(subject) => subjects.push(subject),
            Err(cause) => {
                let name = match name {
                    Name::Typed(typed) => typed,
                    Name::Listed(name) => name.as_text().dotted(),
                };
                anstream::eprintln!("Error: {}", printable(&format!("{name}: {cause}")));
                all_found = false;
            }
        }
    }
    match interfaces[..] {
        [] => {}
        [only] => anstream::eprintln!("{} is an interface, and has no layout", printable(catalog.name(only))),
        _ => anstream::eprintln!("{} interfaces have no layout", interfaces.len()),
    }
    (subjects, all_found)
}

fn print_comparisons(
    out: &mut impl Write,
    subjects: &[Subject],
    columns: &[(String, Settings)],
    layouts: &[Layouts],
) -> io::Result<()> {
    let labels: Vec<String> = columns.iter().map(|(label, _)| format!("JDK {label}")).collect();
    let mut totals = vec![0; columns.len()];
    for (index, subject) in subjects.iter().enumerate() {
        let objects: Vec<_> = layouts.iter().map(|layouts| layouts.of(subject)).collect();
        totals.iter_mut().zip(&objects).for_each(|(total, object)| *total += object.size);
        write!(out, "{}{}", if index == 0 { "" } else { "\n" }, report::comparison(&labels, &objects))?;
    }
    if subjects.len() > 1 {
        write!(out, "\n{}", report::totals(&labels, subjects.len(), &totals))?;
    }
    Ok(())
}
