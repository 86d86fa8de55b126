//! Loader constraints (JVMS §5.3.4): groups of loaders that have to mean one class by a name.

use foldhash::{HashMap, HashSet};

use super::{LoaderId, Name};
use crate::memory::ShapeId;

#[derive(Clone, Debug, Default)]
pub(super) struct Constraints {
    by_name: HashMap<Name, Groups>,
}

/// The constraints on one name. A group is numbered for the loader that began it.
#[derive(Clone, Debug, Default)]
struct Groups {
    group_of: HashMap<LoaderId, LoaderId>,
    groups: HashMap<LoaderId, Group>,
}

#[derive(Clone, Debug, Default)]
struct Group {
    loaders: Vec<LoaderId>,
    /// Known once any of the loaders has loaded the name.
    class: Option<ShapeId>,
}

impl Constraints {
    /// The only class that `loader` may come to mean by `name`.
    pub(super) fn required(&self, loader: LoaderId, name: &[u8]) -> Option<ShapeId> {
        let named = self.by_name.get(name)?;
        named.groups[named.group_of.get(&loader)?].class
    }

    /// Binds the whole group of `loader` to the class that it has just loaded.
    pub(super) fn settle(&mut self, loader: LoaderId, name: &[u8], class: ShapeId) {
        if let Some(named) = self.by_name.get_mut(name)
            && let Some(&group) = named.group_of.get(&loader)
        {
            named.groups.entry(group).or_default().class = Some(class);
        }
    }

    /// Merges the groups of two loaders that do not disagree.
    pub(super) fn join(&mut self, name: &[u8], a: LoaderId, b: LoaderId, class: Option<ShapeId>) {
        let named = self.by_name.entry(name.into()).or_default();
        let mut pair = [named.group(a), named.group(b)];
        // Moving the smaller group keeps thousands of loaders cheap.
        pair.sort_by_key(|group| named.groups[group].loaders.len());
        let [small, large] = pair;
        let moved = named.groups.remove(&small).unwrap_or_default().loaders;
        if small != large {
            named.group_of.extend(moved.iter().map(|&loader| (loader, large)));
        }
        let group = named.groups.entry(large).or_default();
        if group.loaders.is_empty() {
            group.loaders = moved;
        } else {
            group.loaders.extend(moved);
        }
        group.class = class;
    }

    /// Drops what is unloaded. Loaders that were bound together through a dead one stay bound.
    pub(super) fn forget(&mut self, classes: &HashSet<ShapeId>, loaders: &HashSet<LoaderId>) {
        self.by_name.retain(|_, named| {
            named.group_of.retain(|loader, _| !loaders.contains(loader));
            named.groups.retain(|_, group| {
                group.loaders.retain(|loader| !loaders.contains(loader));
                group.class = group.class.filter(|class| !classes.contains(class));
                !group.loaders.is_empty()
            });
            !named.groups.is_empty()
        });
    }
}

impl Groups {
    fn group(&mut self, loader: LoaderId) -> LoaderId {
        *self.group_of.entry(loader).or_insert_with(|| {
            self.groups.insert(loader, Group { loaders: vec![loader], class: None });
            loader
        })
    }
}
