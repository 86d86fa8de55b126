//! The heap's census and the model's address map.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{Reader, in_program};
use crate::Checked;
use crate::areas::{ExtentKind, SharedHeap};
use crate::memory::{Ref, Roots, Scope, ShapeId};
use crate::report::areas::picture::{Content, Gist, Handle, Heap, Population, Stretch};
use crate::vm::meta::ClassRef;
use crate::vm::runtime::SomeHeap;

/// A smaller gap among the library's objects is folded into them.
const NOTABLE_GAP: usize = 1024;

/// `all` is every object. `map` asks for the address map, and gives objects that it must not fold.
pub fn capture(reader: &Reader<'_>, all: &[Ref], map: Option<&[Ref]>) -> Checked<Heap> {
    let reachable = Reachable::trace(reader, all)?;
    let (usage, classes) = (reader.heap.usage(), census(reader, all, &reachable)?);
    let mut heap = Heap { usage, allocator: None, classes, map: Vec::new(), handles: Vec::new() };
    if let SomeHeap::Model(model) = &reader.vm.heap {
        heap.allocator = Some(reader.vm.options.allocator);
        if let Some(chosen) = map {
            heap.map = address_map(reader, model, chosen, &reachable)?;
            heap.handles = handle_pool(reader, model)?;
        }
    }
    Ok(heap)
}

/// A bit for each reference. A collection would tell too, but the program could notice that.
struct Reachable(Vec<u64>);

impl Reachable {
    fn trace(reader: &Reader<'_>, all: &[Ref]) -> Checked<Reachable> {
        let words = all.iter().max().map_or(0, |last| last.0 as usize / 64 + 1);
        let (mut reached, mut work) = (Reachable(vec![0; words]), Vec::new());
        reader.vm.strong(Scope::Full, &mut |root| {
            reached.add(root, &mut work);
            root
        })?;
        let mut offsets: HashMap<ShapeId, Vec<usize>> = HashMap::default();
        while let Some(object) = work.pop() {
            let class = reader.class_of(object)?;
            let offsets = offsets.entry(class.id).or_insert_with(|| Reader::strong_offsets(class));
            reader.held_by(object, class, offsets, |held| reached.add(held, &mut work))?;
        }
        Ok(reached)
    }

    fn add(&mut self, object: Ref, work: &mut Vec<Ref>) {
        if !object.is_null() && !self.contains(object) {
            self.0[object.0 as usize / 64] |= 1 << (object.0 % 64);
            work.push(object);
        }
    }

    fn contains(&self, object: Ref) -> bool {
        self.0[object.0 as usize / 64] >> (object.0 % 64) & 1 == 1
    }
}

fn census(reader: &Reader<'_>, all: &[Ref], reachable: &Reachable) -> Checked<Vec<Population>> {
    let mut classes: HashMap<ShapeId, Population> = HashMap::default();
    let new = |class: ClassRef| Population {
        class: class.source_name(),
        in_program: in_program(class),
        ..Population::default()
    };
    for &object in all {
        let class = reader.class_of(object)?;
        let (size, population) = (reader.size(object, class)?, classes.entry(class.id).or_insert_with(|| new(class)));
        let live = reachable.contains(object).then_some(&mut population.reachable);
        for tally in live.into_iter().chain([&mut population.all]) {
            tally.objects += 1;
            tally.bytes += size;
        }
    }
    let mut classes: Vec<_> = classes.into_iter().collect();
    classes.sort_by_key(|(id, population)| (Reverse(population.all.bytes), *id));
    Ok(classes.into_iter().map(|(_, population)| population).collect())
}

fn address_map(reader: &Reader<'_>, model: &SharedHeap, chosen: &[Ref], live: &Reachable) -> Checked<Vec<Stretch>> {
    let extents = model.lock().extents()?;
    let (tlabs, threads): (Vec<_>, _) = (model.lock().tlabs().collect(), reader.vm.threads.lock().all());
    let owner = |address: usize| {
        let (tlab, ..) = tlabs.iter().find(|(_, range, _)| range.contains(&address))?;
        threads.iter().find(|thread| thread.tlab.get() == Some(tlab)).map(|thread| thread.name.clone())
    };
    let mut map: Vec<Stretch> = Vec::new();
    for extent in extents {
        let among_others = matches!(map.last(), None | Some(Stretch { content: Content::Others { .. }, .. }));
        let content = match extent.kind {
            ExtentKind::Object { object, .. } => {
                let (target, name) = (reader.target(object)?, reader.name_of(object));
                let is_named = name.is_some() && target.gist != Some(Gist::Length(0));
                if is_named || chosen.contains(&object) || in_program(reader.class_of(object)?) {
                    Content::Object { target, name, reachable: live.contains(object) }
                } else {
                    Content::Others { objects: 1, gaps: 0 }
                }
            }
            ExtentKind::Tlab(_) => Content::Unused,
            _ if among_others && extent.range.len() < NOTABLE_GAP => Content::Others { objects: 0, gaps: 1 },
            ExtentKind::Filler => Content::Filler,
            ExtentKind::Free => Content::Free,
        };
        let tlab = owner(extent.range.start);
        if let Content::Others { objects: more_objects, gaps: more_gaps } = content
            && let Some(Stretch { range, content: Content::Others { objects, gaps }, .. }) =
                map.last_mut().filter(|last| last.tlab == tlab)
        {
            (range.end, *objects, *gaps) = (extent.range.end, *objects + more_objects, *gaps + more_gaps);
        } else {
            map.push(Stretch { range: extent.range, tlab, content });
        }
    }
    Ok(map)
}

fn handle_pool(reader: &Reader<'_>, model: &SharedHeap) -> Checked<Vec<Handle>> {
    let handles: Vec<_> = model.lock().handles().collect();
    let entry = |(object, handle): (Ref, crate::areas::Handle)| {
        let class = reader.class_of(object)?.source_name();
        Ok(Handle { number: object.0, address: handle.address, class, name: reader.name_of(object) })
    };
    handles.into_iter().map(entry).collect()
}
