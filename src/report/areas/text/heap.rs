//! The heap: its totals, its address map, and single objects.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::page::{Page, Text, bold, dim, notice, plain};
use super::words::{self, address, count, hex, number, simple, size};
use super::{INDENT, Purpose, View, rest};
use crate::areas::Allocator;
use crate::layout::{Header, LockState, MarkWord};
use crate::report::areas::picture::{
    Content, Gauge, Object, Part, Pointer, Population, Role, Stretch, Tally, Value, Variable,
};

/// A longer run of objects of one class is folded, and so is a longer map.
const RUN: usize = 8;
const MAP_ROWS: usize = 40;

pub fn heap(view: &View<'_>, page: &mut Page) {
    if view.wants("heap") {
        totals(view, page);
    }
    if view.wants("map") {
        map(view, page);
        handles(view, page);
    }
    for (index, chosen) in view.picture.objects.iter().enumerate() {
        if view.purpose != Purpose::Tour && (index > 0 || view.wants("heap") || view.wants("map")) {
            page.blank();
        }
        object(view, chosen, page);
    }
}

fn totals(view: &View<'_>, page: &mut Page) {
    let (heap, usage) = (&view.picture.heap, view.picture.heap.usage);
    let gauge = Gauge { used: usage.used, limit: Some(usage.max) };
    page.line(INDENT, words::gauge(gauge, "-Xmx", "OutOfMemoryError: Java heap space"));
    if view.purpose == Purpose::Tour {
        return;
    }
    let full = usage.full_collections as usize;
    let collections = match heap.allocator {
        Some(Allocator::Bump) => format!("bump pointer; {} by mark-compact", count(full, "collection")),
        Some(Allocator::FreeList) => format!("free list; {} by mark-sweep", count(full, "collection")),
        None => format!("{} young and {}", number(usage.young_collections as usize), count(full, "full collection")),
    };
    page.line(INDENT, plain(format!("{collections}; {} handed out", count(usage.tlab_refills as usize, "TLAB"))));
    if !view.picture.objects.is_empty() {
        return;
    }
    let row = |all: Tally, reachable: Tally, class: Text| {
        let cell = |tally: Tally| plain(format!("{:>11} {:>10}", number(tally.objects), size(tally.bytes)));
        vec![cell(all), cell(reachable), class]
    };
    let sum = |part: fn(&Population) -> Tally| {
        let add = |a: Tally, b: Tally| Tally { objects: a.objects + b.objects, bytes: a.bytes + b.bytes };
        heap.classes.iter().map(part).fold(Tally::default(), add)
    };
    let mut rows = vec![["objects in the heap", "of which reachable"].map(|title| dim(format!("{title:>22}"))).into()];
    rows.push(row(sum(|p| p.all), sum(|p| p.reachable), bold(format!("all {}", count(heap.classes.len(), "class")))));
    rows.extend(notable(&heap.classes, view.room([0, 1, 6])).map(|p| row(p.all, p.reachable, plain(&p.class))));
    page.table(INDENT, rows);
}

/// The largest classes, and those that garbage and the library must not crowd out: the lasting, and the program's.
fn notable(classes: &[Population], room: usize) -> impl Iterator<Item = &Population> {
    let ranks = || 0..classes.len();
    let mut lasting: Vec<_> = ranks().collect();
    lasting.sort_by_key(|&rank| Reverse(classes[rank].reachable.bytes));
    let own = ranks().filter(|&rank| classes[rank].in_program).take(room.div_ceil(2));
    let shown: BTreeSet<_> = ranks().take(room).chain(lasting.into_iter().take(room)).chain(own).collect();
    shown.into_iter().map(|rank| &classes[rank])
}

fn class_in(stretch: &Stretch) -> Option<(&str, &Option<String>)> {
    let Content::Object { target, .. } = &stretch.content else { return None };
    Some((&target.class, &stretch.tlab))
}

fn map(view: &View<'_>, page: &mut Page) {
    let (heap, mut rows) = (&view.picture.heap, Vec::new());
    for owned in heap.map.chunk_by(|a, b| a.tlab == b.tlab) {
        let start = rows.len();
        for run in owned.chunk_by(|a, b| class_in(a).is_some() && class_in(a) == class_in(b)) {
            let (shown, folded) = run.split_at(if run.len() > RUN { RUN / 2 } else { run.len() });
            rows.extend(shown.iter().map(|one| map_row(one.range.start, one.range.len(), content(view, one))));
            if let (Some(first), Some(last)) = (folded.first(), folded.last()) {
                let more = dim(format!("{} more of that class", number(folded.len())));
                rows.push(map_row(first.range.start, last.range.end - first.range.start, more));
            }
        }
        if let Some(thread) = &owned[0].tlab {
            rows[start..].iter_mut().for_each(|row| row[0] = plain("│"));
            rows.last_mut().into_iter().for_each(|row| row[0] = plain("└"));
            rows.insert(start, vec![plain("┌"), bold(format!("the TLAB of {thread}"))]);
        }
    }
    if rows.len() > MAP_ROWS {
        let cut = rows.drain(MAP_ROWS / 2..rows.len() - MAP_ROWS / 2).count();
        rows.insert(MAP_ROWS / 2, vec![dim(format!("… {} …", count(cut, "row")))]);
    }
    page.table(INDENT, rows);
}

fn map_row(start: usize, bytes: usize, content: Text) -> Vec<Text> {
    vec![Text::default(), address(start), plain(format!("{:>9}", size(bytes))), content]
}

fn content(view: &View<'_>, stretch: &Stretch) -> Text {
    let heap = &view.picture.heap;
    let is = |other: Option<&Stretch>| other.is_some_and(|other| other.range == stretch.range);
    match &stretch.content {
        Content::Object { target, name, reachable } => {
            let name = name.as_ref().map_or(Text::default(), |name| plain(" ") + bold(name));
            let garbage = if *reachable { Text::default() } else { notice("  unreachable") };
            plain(words::type_of(target)) + name + words::gist(target) + garbage
        }
        &Content::Others { objects, gaps } => {
            let objects = (objects > 0)
                .then(|| count(objects, if is(heap.map.first()) { "start-up object" } else { "other object" }));
            let parts: Vec<_> = objects.into_iter().chain((gaps > 0).then(|| count(gaps, "small gap"))).collect();
            dim(parts.join(" and "))
        }
        Content::Unused => dim("unused: the thread's next object goes here"),
        Content::Filler => dim("filler: the rest of a retired TLAB"),
        Content::Free if heap.allocator == Some(Allocator::Bump) => dim("free: the bump pointer is here"),
        Content::Free if is(heap.map.last()) => dim("free: the rest of the heap"),
        Content::Free => notice("free block"),
    }
}

fn was(earlier: Text) -> Text {
    notice("  ← was ") + earlier
}

fn handles(view: &View<'_>, page: &mut Page) {
    let (handles, mut rows) = (&view.picture.heap.handles, Vec::new());
    for handle in handles.iter().filter(|handle| view.picture.objects.iter().any(|o| o.address == handle.address)) {
        let earlier =
            view.last_with("map").and_then(|earlier| earlier.heap.handles.iter().find(|h| h.number == handle.number));
        let moved = earlier.filter(|earlier| earlier.name == handle.name && earlier.address != handle.address);
        let instance = address(handle.address) + moved.map(|earlier| was(address(earlier.address))).unwrap_or_default();
        let reference = words::reference(Pointer::Handle(handle.number));
        rows.push(vec![reference, dim("type ") + simple(&handle.class), dim("instance ") + instance]);
    }
    if !handles.is_empty() {
        page.blank();
        page.line(INDENT, bold("the handle pool") + format!(": {} in use", number(handles.len())));
        page.table(2 * INDENT, rows);
    }
}

fn object(view: &View<'_>, object: &Object, page: &mut Page) {
    let earlier = view.earlier.last().and_then(|(_, earlier)| {
        let nothing_moved = earlier.heap.usage.full_collections == view.picture.heap.usage.full_collections;
        earlier.objects.iter().find(|other| match nothing_moved {
            true => other.address == object.address,
            false => other.name.is_some() && (&other.name, &other.target.class) == (&object.name, &object.target.class),
        })
    });
    let name = object.name.as_ref().map_or(Text::default(), |name| plain(" ") + bold(name));
    let moved =
        earlier.filter(|earlier| earlier.address != object.address).map(|earlier| was(address(earlier.address)));
    let title = plain(words::type_of(&object.target)) + name + words::gist(&object.target);
    page.line(
        INDENT,
        title + format!(": {} at ", size(object.size)) + address(object.address) + moved.unwrap_or_default(),
    );

    let (room, mut rows) = (view.room([6, 12, 0]), Vec::new());
    for part in object.parts.iter().take(room) {
        let (role, mut meaning) = describe(view, object, part);
        let before = earlier.and_then(|earlier| earlier.parts.iter().find(|before| before.offset == part.offset));
        match (before.filter(|before| before.bytes != part.bytes).map(|before| &before.role), &part.role) {
            (Some(Role::Variable(before, _)), _) => meaning = meaning + was(words::value(&before.value)),
            (Some(&Role::Mark(before)), &Role::Mark(now)) if view.wants("bits") => {
                let changed = mark_parts(view, before).into_iter().zip(mark_parts(view, now)).filter(|(a, b)| a != b);
                meaning = meaning + was(Text::list(changed.map(|(before, _)| plain(before))));
            }
            (_, Role::Variable(Variable { value: Value::Reference(target), .. }, _))
                if view.purpose == Purpose::Tour && matches!(target.pointer, Some(Pointer::Direct(_))) =>
            {
                meaning = meaning + dim(format!(" (stored as address / {})", view.picture.format.alignment));
            }
            _ => {}
        }
        let bytes = hex(&part.bytes[..part.bytes.len().min(8)]) + if part.bytes.len() > 8 { " …" } else { "" };
        rows.push(vec![dim(format!("+{}", part.offset)), plain(bytes), role, meaning]);
    }
    rows.extend(rest(object.parts.len(), room, "part"));
    page.table(2 * INDENT, rows);
    if let Some(Part { role: Role::Mark(mark), .. }) = object.parts.first().filter(|_| view.wants("bits")) {
        bits(view, *mark, page);
    }
}

fn describe(view: &View<'_>, object: &Object, part: &Part) -> (Text, Text) {
    match &part.role {
        Role::Mark(mark) => {
            let is_compact = view.picture.format.header == Header::Compact;
            let class = if is_compact { format!("{}, ", simple(&object.target.class)) } else { String::new() };
            (plain("mark word"), plain(class + &mark_parts(view, *mark).join(", ")))
        }
        Role::ClassPointer => (plain("class pointer"), plain(simple(&object.target.class))),
        Role::Length(length) => (plain("length"), plain(length)),
        Role::Variable(variable, known) => {
            let suffix = format!(".{}", variable.name);
            let known = known.as_ref().filter(|known| !known.ends_with(&suffix));
            let known = known.map_or(Text::default(), |known| plain(format!(" ({known})")));
            (words::declaration(variable), words::value(&variable.value) + known)
        }
        Role::Padding => (dim("padding"), Text::default()),
    }
}

fn mark_parts(view: &View<'_>, mark: MarkWord) -> [String; 3] {
    let hash = match mark.hash(view.picture.format.release) {
        0 => "unhashed".into(),
        hash => format!("hash {hash:#x}"),
    };
    let lock = match mark.lock() {
        LockState::Unlocked => "unlocked",
        LockState::Locked => "locked",
        LockState::Inflated => "inflated",
        LockState::Marked => "marked",
    };
    [hash, format!("age {}", mark.age()), lock.into()]
}

/// The mark word's 64 bits, highest first, under the names of their parts.
fn bits(view: &View<'_>, mark: MarkWord, page: &mut Page) {
    let format = view.picture.format;
    let shift = MarkWord::hash_shift(format.release) as usize;
    let top = if format.header == Header::Compact { "class" } else { "unused" };
    let parts = [(top, 33 - shift), ("identity hash", 31), ("", shift - 7), ("age", 4), ("", 1), ("lock", 2)];
    let (digits, mut start, mut rows) = (format!("{:064b}", mark.0), 0, vec![Vec::new(); 2]);
    for (name, width) in parts {
        let style = if matches!(name, "" | "unused") { dim } else { plain };
        rows[0].push(dim(name));
        rows[1].push(style(&digits[start..start + width]));
        start += width;
    }
    page.table(2 * INDENT, rows);
}
