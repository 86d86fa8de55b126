//! Takes a [`Picture`] of a running VM. It allocates nothing in the heap and collects nothing.

mod classes;
mod heap;
mod objects;
mod threads;

use objects::Reader;

use super::picture::{Direct, Picture};
use crate::Checked;
use crate::areas::DirectUsage;
use crate::memory::{Mutator, Ref};
use crate::vm::meta::Class;
use crate::vm::runtime::{Env, Obj, Result, SomeHeap, Vm};

/// How many bytes of each region of direct memory a picture has.
const FIRST_BYTES: usize = 8;

/// What a picture has only on request.
#[derive(Clone, Copy, Default)]
pub struct Extras<'a> {
    /// The model's address map and handle pool.
    pub map: bool,
    /// Objects whose bytes to include.
    pub objects: &'a [Obj],
}

/// Stops the world and looks at it. In the model it first checks every area.
pub fn capture(env: &mut Env, extras: Extras<'_>) -> Result<Picture> {
    // Only the model shows objects, and nothing moves while it stops.
    let chosen = extras.objects.iter().filter(|_| env.vm.options.checked).map(|&object| env.raw(object));
    let (chosen, own) = (chosen.collect::<Result<Vec<_>>>()?, env.thread.clone());
    Ok(env.stop_world(|heap, vm| look(vm, heap, &own, &chosen, extras.map))??)
}

fn look(vm: &Vm, heap: &mut dyn Mutator, own: &threads::Running, chosen: &[Ref], map: bool) -> Checked<Picture> {
    check(vm)?;
    let mut all = Vec::new();
    heap.objects(&mut |object, _| all.push(object));

    let mut reader = Reader::new(vm, heap);
    let running = vm.threads.lock().all();
    let threads = running.iter().map(|thread| threads::capture(&mut reader, thread)).collect::<Checked<_>>()?;
    let method_area = classes::method_area(&mut reader)?;
    if map || !chosen.is_empty() {
        reader.name_members()?;
    }
    Ok(Picture {
        format: vm.format,
        threads,
        heap: heap::capture(&reader, &all, map.then_some(chosen))?,
        objects: chosen.iter().filter_map(|&object| reader.object(object).transpose()).collect::<Checked<_>>()?,
        method_area,
        constants: classes::constants(&reader, own)?,
        direct: direct(vm)?,
    })
}

fn check(vm: &Vm) -> Checked<()> {
    let SomeHeap::Model(heap) = &vm.heap else { return Ok(()) };
    let threads = vm.threads.lock().all();
    threads.iter().try_for_each(|thread| thread.stacks.lock().check())?;
    vm.check_shared_areas()?;
    heap.lock().check()
}

fn direct(vm: &Vm) -> Checked<Direct> {
    let mut regions = Vec::new();
    for region in vm.direct.regions() {
        // A mapped file may have shrunk, and is none of a picture's business.
        let is_ours = region.origin == crate::areas::Origin::Allocated;
        let mut first = vec![0; if is_ours { region.size.min(FIRST_BYTES) } else { 0 }];
        vm.direct.read_bytes(region.address, &mut first)?;
        regions.push((region, first));
    }
    let limit = vm.options.max_direct_memory.unwrap_or_else(|| vm.options.heap_limit());
    Ok(Direct { usage: DirectUsage { limit: Some(limit), ..vm.direct.usage() }, regions })
}

/// Whether a class, or the element of an array class, is the program's and not the library's.
fn in_program(class: &Class) -> bool {
    let class = class.element_class();
    !(class.is_boot() || class.privileged || class.is_accessor)
}
