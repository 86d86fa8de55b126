//! Unloading classes and their loaders.

use foldhash::HashSet;

use super::{ClassState, LoaderId, MethodArea};
use crate::memory::ShapeId;
use crate::rule::require;
use crate::{Checked, Rule};

impl<C: Copy> MethodArea<C> {
    /// Removes what a collection found dead: loaders with all their classes, and hidden classes alone.
    ///
    /// It looks at the whole area, so pass everything at once. After a Violation nothing has changed.
    pub fn unload(&mut self, classes: &[ShapeId], loaders: &[LoaderId]) -> Checked<()> {
        classes.iter().try_for_each(|&id| self.entry(id).map(drop))?;
        loaders.iter().try_for_each(|&loader| self.names_of(loader).map(drop))?;
        let (classes, loaders) = (classes.iter().copied().collect(), loaders.iter().copied().collect());
        self.check_unloadable(&classes, &loaders)?;

        self.bytes -= classes.iter().filter_map(|id| self.classes.remove(id)).map(|class| class.bytes).sum::<usize>();
        if !loaders.is_empty() {
            self.names.retain(|loader, _| !loaders.contains(loader));
            self.constraints.forget(&classes, &loaders);
        }
        Ok(())
    }

    fn check_unloadable(&self, classes: &HashSet<ShapeId>, loaders: &HashSet<LoaderId>) -> Checked<()> {
        const RULE: Rule = Rule::MethodAreaUnloading;
        require!(RULE, !loaders.contains(&LoaderId::BOOT), "the bootstrap loader is unloaded");
        for class in self.classes() {
            let (loader, state) = (class.loader, class.state);
            if classes.contains(&class.id) {
                require!(RULE, class.hidden || loaders.contains(&loader), "{class} is unloaded, but {loader} stays");
                require!(
                    RULE,
                    !matches!(state, ClassState::BeingInitialized { .. }),
                    "{class} is unloaded while {state}"
                );
            } else {
                require!(RULE, !loaders.contains(&loader), "{loader} is unloaded, but {class} stays");
                require!(RULE, !class.supertypes().any(|id| classes.contains(&id)), "{class} outlives a supertype");
            }
        }
        // Hidden classes have no names, so the tables matter only when a loader goes.
        for (loader, names) in self.names.iter().filter(|(loader, _)| !loaders.is_empty() && !loaders.contains(loader))
        {
            for &id in names.values() {
                require!(RULE, !classes.contains(&id), "{} is unloaded, but {loader} knows it", self.entry(id)?);
            }
        }
        Ok(())
    }
}
