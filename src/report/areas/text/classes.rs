//! The method area, the run-time constant pool and direct memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::page::{Page, Text, dim, notice, plain, pointer};
use super::words::{self, count, hex, number, simple, size, some};
use super::{INDENT, Purpose, View, rest};
use crate::areas::{ClassState, Origin, RegionInfo};
use crate::report::areas::picture::{Class, Entry, Gauge, Resolution, Value};

const STATES: [&str; 5] = ["initialised", "initialising", "linked", "loaded", "erroneous"];

fn state(class: &Class) -> &'static str {
    STATES[match class.state {
        ClassState::Initialized => 0,
        ClassState::BeingInitialized { .. } => 1,
        ClassState::Linked => 2,
        ClassState::Loaded => 3,
        ClassState::Erroneous => 4,
    }]
}

pub fn method_area(view: &View<'_>, page: &mut Page) {
    let area = &view.picture.method_area;
    page.line(INDENT, words::gauge(area.gauge, "-XX:MaxMetaspaceSize", "OutOfMemoryError: Metaspace"));
    let mut own: Vec<_> = area.classes.iter().filter(|class| class.in_program).collect();
    let in_library = area.classes.len() - own.len();
    if view.purpose != Purpose::Tour {
        loaders(view, page);
    }
    if view.purpose == Purpose::Report {
        own.retain(|class| !class.statics.is_empty());
    }
    let row = |class: &&Class| {
        let is_new = view
            .last_with("methods")
            .is_some_and(|earlier| earlier.method_area.classes.iter().all(|c| c.name != class.name));
        let statics = class.statics.iter().map(|field| dim("static ") + words::variable(field));
        let statics = some(statics, view.room([3, 6, 4]));
        let note = if is_new { notice("  ← new") } else { Text::default() };
        vec![plain(simple(&class.name)), plain(state(class)) + note, statics]
    };
    let room = view.room([4, 8, 4]);
    let mut rows: Vec<_> = own.iter().take(room).map(row).chain(rest(own.len(), room, "class")).collect();
    if view.purpose == Purpose::Tour {
        rows.push(vec![dim(format!("and {} of the library", count(in_library, "class")))]);
    }
    page.table(INDENT, rows);
}

fn loaders(view: &View<'_>, page: &mut Page) {
    let (area, mut loaders) = (&view.picture.method_area, BTreeMap::<_, Vec<_>>::new());
    area.classes.iter().for_each(|class| loaders.entry(&class.loader).or_default().push(class));
    let bytes = |classes: &[&Class]| classes.iter().map(|class| class.bytes).sum::<usize>();
    let mut loaders: Vec<_> = loaders.into_iter().collect();
    loaders.sort_by_cached_key(|(_, classes)| Reverse(bytes(classes)));
    let row = |(loader, classes): &(&String, Vec<&Class>)| {
        let tally = |name| (classes.iter().filter(|class| state(class) == name).count(), name);
        let states =
            STATES.map(tally).into_iter().filter(|&(n, _)| n > 0).map(|(n, name)| dim(format!("{} {name}", number(n))));
        vec![
            dim("loader ") + simple(loader),
            plain(count(classes.len(), "class")),
            plain(size(bytes(classes))),
            Text::list(states),
        ]
    };
    let (room, unloaded) = (view.room([0, 4, 4]), area.unloaded as usize);
    let rows = loaders.iter().take(room).map(row).chain(rest(loaders.len(), room, "loader"));
    page.table(
        INDENT,
        rows.chain((unloaded > 0).then(|| vec![plain(count(unloaded, "class") + " unloaded")])).collect(),
    );
}

pub fn pool(view: &View<'_>, page: &mut Page) {
    let constants = &view.picture.constants;
    let (resolved, symbolic) = (number(constants.resolved), number(constants.symbolic));
    let totals = format!("{resolved} of {symbolic} names resolved, {}", count(constants.interned, "interned string"));
    page.line(INDENT, plain(totals) + dim("; counted in the method area"));
    let Some(pool) = constants.current.as_ref().filter(|_| view.purpose != Purpose::Report) else { return };

    // The entries around the current instruction, with at least one that is still to come.
    let room = view.room([3, 10, 0]).min(pool.entries.len());
    let start = (pool.passed + 1).min(pool.entries.len()).saturating_sub(room);
    let earlier =
        view.last_with("pool").and_then(|earlier| earlier.constants.current.as_ref()).filter(|p| p.class == pool.class);
    let row = |entry: &Entry| {
        let is_new = entry.resolution != Resolution::Symbolic
            && earlier.is_some_and(|p| {
                p.entries.iter().any(|e| e.index == entry.index && e.resolution == Resolution::Symbolic)
            });
        let name = match entry.kind {
            "field" | "method" => words::simple_member(&entry.name),
            "class" => simple(&entry.name).into(),
            _ => entry.name.clone(),
        };
        let place = dim(format!("{} #{}", simple(&pool.class), entry.index));
        let note = if is_new { notice("  ← was symbolic") } else { Text::default() };
        vec![place, dim(format!("{} ", entry.kind)) + name, resolution(entry) + note]
    };
    page.table(INDENT, pool.entries[start..start + room].iter().map(row).collect());
}

fn resolution(entry: &Entry) -> Text {
    match &entry.resolution {
        Resolution::Symbolic => plain("symbolic: still only a name"),
        Resolution::Class(_) if entry.kind == "class" => plain("resolved: the loaded class"),
        Resolution::Class(class) => plain(format!("resolved: code in {}", simple(class))),
        Resolution::Offset(offset) => plain(format!("resolved: offset {offset}")),
        Resolution::Value(Value::Reference(target)) if entry.kind == "string" => {
            plain("resolved: the interned String ") + target.pointer.map(words::reference).unwrap_or_default()
        }
        Resolution::Value(value) => plain("resolved: ") + words::typed(value),
        Resolution::Failed(error) => notice(format!("failed: {error}")),
    }
}

pub fn direct(view: &View<'_>, page: &mut Page) {
    let (usage, regions) = (view.picture.direct.usage, &view.picture.direct.regions);
    let gauge = Gauge { used: usage.used, limit: usage.limit };
    page.line(INDENT, words::gauge(gauge, "-XX:MaxDirectMemorySize", "OutOfMemoryError"));
    let (own, mapped): (Vec<_>, Vec<_>) = regions.iter().partition(|(region, _)| region.origin == Origin::Allocated);
    if view.purpose == Purpose::Report {
        let blocks = format!("{}, {} at the peak", count(own.len(), "block"), size(usage.peak));
        let mapped = format!("; besides, {} in {}", size(usage.registered), count(mapped.len(), "mapping"));
        return page.line(INDENT, plain(blocks) + if usage.registered > 0 { &mapped } else { "" });
    }
    let row = |(region, first): &&(RegionInfo, Vec<u8>)| {
        let more = if first.len() < region.size { " …" } else { "" };
        vec![pointer(format!("{:#x}", region.address)), plain(size(region.size)), plain(hex(first) + more)]
    };
    let room = view.room([2, 6, 0]);
    page.table(INDENT, own.iter().take(room).map(row).chain(rest(own.len(), room, "block")).collect());
}
