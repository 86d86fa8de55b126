//! The three areas that each thread has.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::page::{Page, Text, dim, plain};
use super::words::{self, count, simple, size, some};
use super::{INDENT, Purpose, View, rest};
use crate::report::areas::picture::{Frame, FrameObject, Pc, Thread, Value};

/// How many locals, operands, objects or roots a frame shows.
const VALUES: usize = 8;

/// Threads that stand at the same place in every frame, as those of a pool do.
struct Group<'a> {
    first: &'a Thread,
    threads: usize,
}

impl Group<'_> {
    fn name(&self) -> Text {
        let others = if self.threads > 1 { format!(" and {} more", self.threads - 1) } else { String::new() };
        plain(&self.first.name) + dim(others)
    }
}

/// A demo is about its own threads. A report has all, the program's first.
fn groups<'a>(view: &View<'a>) -> Vec<Group<'a>> {
    let (mut groups, mut known) = (Vec::new(), HashMap::default());
    let is_report = view.purpose == Purpose::Report;
    for thread in view.picture.threads.iter().filter(|thread| is_report || thread.runs_program) {
        let place = |frame: &'a Frame| (&frame.class, &frame.method, frame.pc.as_ref().map(|pc| pc.offset));
        let number = *known.entry(thread.frames.iter().map(place).collect::<Vec<_>>()).or_insert(groups.len());
        match groups.get_mut(number) {
            Some(Group { threads, .. }) => *threads += 1,
            None => groups.push(Group { first: thread, threads: 1 }),
        }
    }
    groups.sort_by_key(|group| Reverse((group.first.runs_program, group.threads)));
    groups
}

fn left_out(groups: &[Group<'_>], room: usize) -> Option<Vec<Text>> {
    rest(groups.iter().skip(room).map(|group| group.threads).sum(), 0, "thread")
}

fn method(frame: &Frame) -> String {
    format!("{}.{}", simple(&frame.class), frame.method)
}

fn source(pc: &Pc) -> Text {
    dim(pc.source.as_ref().map_or(String::new(), |(file, line)| format!("{file}:{line}")))
}

/// `invokevirtual java/lang/String.length:()I` becomes `invokevirtual String.length`.
fn instruction(pc: &Pc) -> String {
    match pc.instruction.split_once(' ') {
        Some((name, operand)) if ["invoke", "get", "put"].iter().any(|start| name.starts_with(start)) => {
            let member = operand.rsplit_once(':').map_or(operand, |(member, _)| member);
            format!("{name} {}", member.rsplit('/').next().unwrap_or(member))
        }
        _ => pc.instruction.clone(),
    }
}

pub fn pc(view: &View<'_>, page: &mut Page) {
    let (groups, room) = (groups(view), view.room([4, 8, 6]));
    let row = |group: &Group<'_>| {
        let register = match group.first.frames.first() {
            Some(frame @ Frame { pc: Some(pc), .. }) => {
                plain(format!("pc {} in {}: {}  ", pc.offset, method(frame), instruction(pc))) + source(pc)
            }
            Some(frame) => {
                let own = group.first.frames.iter().find(|frame| frame.in_program);
                let caller = own.map_or(Text::default(), |own| dim(format!(", under {}", method(own))));
                plain(format!("undefined: in native {}", method(frame))) + caller
            }
            None => plain("undefined: no method is running"),
        };
        vec![group.name(), register]
    };
    page.table(INDENT, groups.iter().take(room).map(row).chain(left_out(&groups, room)).collect());
}

pub fn stacks(view: &View<'_>, page: &mut Page) {
    let deepest = view.picture.threads.iter().max_by_key(|thread| thread.stack.used);
    let (mut groups, room) = (groups(view), view.room([2, 4, 3]));
    if view.purpose == Purpose::Report {
        if let Some(deepest) = deepest {
            let threads = format!("{}; the deepest uses ", count(view.picture.threads.len(), "thread"));
            page.line(INDENT, plain(threads) + words::gauge(deepest.stack, "-Xss", "StackOverflowError"));
        }
        groups.retain(|group| group.first.runs_program);
    }
    let mut rows = Vec::new();
    for group in groups.iter().take(room) {
        let (thread, start) = (group.first, rows.len());
        rows.extend(frames(view, thread).into_iter().map(|row| [vec![Text::default()], row].concat()));
        if let Some(first) = rows.get_mut(start) {
            first[0] = group.name();
        }
    }
    if let Some(deepest) = deepest.filter(|_| view.purpose != Purpose::Report) {
        let whose = if groups.len() > 1 { format!("{} uses ", deepest.name) } else { String::new() };
        page.line(INDENT, plain(whose) + words::gauge(deepest.stack, "-Xss", "StackOverflowError"));
    }
    page.table(INDENT, rows.into_iter().chain(left_out(&groups, room)).collect());
}

/// The newest frames and the oldest. Where there is little room, the program's own go before the library's.
fn frames(view: &View<'_>, thread: &Thread) -> Vec<Vec<Text>> {
    let room = view.room([4, 6, 4]);
    let is_wanted = |frame: &&Frame| frame.pc.is_some() && (frame.in_program || view.purpose == Purpose::Demo);
    let mut shown: Vec<_> = thread.frames.iter().filter(is_wanted).collect();
    let cut = (shown.len() > room).then(|| shown.drain(room - 2..shown.len() - 2).count()).map(|_| room - 2);
    let mut rows: Vec<_> = shown.iter().map(|frame| frame_rows(frame)).collect();
    if let Some(at) = cut {
        rows.insert(at, vec![vec![dim(format!("… {} …", count(shown[at - 1].below - shown[at].below - 1, "frame")))]]);
    }
    rows.concat()
}

/// A frame, and under it the objects that live in it.
fn frame_rows(frame: &Frame) -> Vec<Vec<Text>> {
    let row = |FrameObject { target, size: bytes, members }: &FrameObject| {
        let members = (!members.is_empty()).then(|| some(members.iter().map(words::variable), VALUES));
        let what = plain(format!("{}, {}", words::type_of(target), size(*bytes)));
        vec![
            plain("  ") + target.pointer.map(words::reference).unwrap_or_default(),
            Text::list([what].into_iter().chain(members)),
        ]
    };
    let objects = frame.objects.iter().take(VALUES).map(row).chain(rest(frame.objects.len(), VALUES, "object"));
    [frame_row(frame)].into_iter().chain(objects).collect()
}

fn frame_row(frame: &Frame) -> Vec<Text> {
    let operands = (!frame.operands.is_empty())
        .then(|| plain("operands [") + some(frame.operands.iter().map(words::typed), VALUES) + "]");
    let locals = (!frame.locals.is_empty()).then(|| some(frame.locals.iter().map(words::variable), VALUES));
    let line =
        frame.pc.as_ref().and_then(|pc| pc.source.as_ref()).map_or(String::new(), |(_, line)| format!(":{line}"));
    vec![plain(method(frame)) + dim(line), Text::list(locals.into_iter().chain(operands))]
}

pub fn natives(view: &View<'_>, page: &mut Page) {
    let Some(deepest) = view.picture.threads.iter().map(|thread| thread.native_stack).max_by_key(|gauge| gauge.used)
    else {
        return;
    };
    let gauge = match deepest.limit {
        Some(_) => words::gauge(deepest, "-Xss", "StackOverflowError"),
        None => plain(size(deepest.used)) + dim(" of its VM stack, as in HotSpot; when full: StackOverflowError"),
    };
    page.line(INDENT, plain("the deepest uses ") + gauge);
    let mut rows = Vec::new();
    for group in groups(view).iter().filter(|group| group.first.runs_program) {
        let frames = &group.first.frames;
        for (index, frame) in frames.iter().enumerate().filter(|(_, frame)| frame.pc.is_none()) {
            let roots = (!frame.roots.is_empty())
                .then(|| plain("holds ") + some(frame.roots.iter().map(root), view.room([1, 3, 2])));
            let callee = index.checked_sub(1).map(|above| plain(format!("has called {}", method(&frames[above]))));
            rows.push(vec![group.name(), plain(method(frame)), Text::list(callee.into_iter().chain(roots))]);
        }
    }
    let (total, room) = (rows.len(), view.room([3, 8, 3]));
    page.table(INDENT, rows.into_iter().take(room).chain(rest(total, room, "frame")).collect());
}

fn root(root: &Value) -> Text {
    match root {
        Value::Reference(target) if !words::gist(target).is_empty() => plain(words::gist(target).trim_start()),
        Value::Reference(target) if target.pointer.is_none() => plain(words::type_of(target)),
        other => words::typed(other),
    }
}
