//! What the analysis has found for each method, and when it is asked again.

use foldhash::HashMap;

use super::analysis::{Findings, Unloaded, analyse, sites_of};
use super::sites::Sites;
use crate::memory::ShapeId;
use crate::vm::meta::MethodRef;
use crate::vm::runtime::Env;

/// The plans of the methods that have allocated, by class and by the method's index.
#[derive(Default)]
pub struct Placements(HashMap<ShapeId, HashMap<usize, Plan>>);

impl Placements {
    /// Forgets unloaded classes, whose ids will be used again.
    pub fn forget(&mut self, classes: &[ShapeId]) {
        classes.iter().for_each(|class| _ = self.0.remove(class));
    }
}

struct Plan {
    sites: Vec<Site>,
    /// The sites that are linked as plain heap allocations. No later analysis counts on them.
    hopeless: Sites,
    /// The sites whose objects cannot escape.
    staying: Sites,
    /// Whether more may stay once more classes are loaded.
    is_provisional: bool,
}

#[derive(Default)]
struct Site {
    pc: u32,
    /// The sites whose objects may be stored in this one's.
    holds: Sites,
    /// How often it has run.
    runs: u64,
}

/// What the plan says of one site.
#[derive(Clone, Copy)]
pub struct Verdict {
    pub site: usize,
    pub stays: bool,
    /// The sites whose objects may be stored in this one's, and those in whose objects this one's may be stored.
    pub holds: Sites,
    pub holders: Sites,
}

impl Plan {
    fn new(env: &mut Env, method: MethodRef) -> Plan {
        let hopeful = analyse(env, method, Sites::NONE, Unloaded::IsHarmless);
        let sites = sites_of(method).map(|(pc, _)| Site { pc, ..Site::default() }).collect();
        let mut plan = Plan { sites, hopeless: hopeful.escaping, staying: Sites::NONE, is_provisional: true };
        if !hopeful.is_provisional {
            plan.add(hopeful);
        }
        plan
    }

    /// Every analysis is true of every call, so their findings add up.
    fn add(&mut self, findings: Findings) {
        self.staying |= Sites::ALL - findings.escaping;
        self.sites.iter_mut().zip(findings.holds).for_each(|(site, holds)| site.holds |= holds);
        self.is_provisional = findings.is_provisional;
    }

    fn site_at(&self, pc: u16) -> Option<usize> {
        self.sites.binary_search_by_key(&pc.into(), |site| site.pc).ok()
    }
}

impl Env {
    /// Whether the allocation at `pc` is to be linked so that it can use the frame.
    pub fn may_stay_in_frame(&mut self, method: MethodRef, pc: u16) -> bool {
        self.vm.options.stack_allocation
            && self.with_plan(method, |_, plan| plan.site_at(pc).is_some_and(|site| !plan.hopeless.has(site)))
    }

    /// Counts a run of such an allocation. One that waits for a class is analysed again at runs 1, 2, 4, 8 and so on.
    pub(super) fn verdict(&mut self, method: MethodRef, pc: u16) -> Verdict {
        self.with_plan(method, |env, plan| {
            let site = plan.site_at(pc).expect("only a site of the plan is linked to use the frame");
            plan.sites[site].runs += 1;
            if plan.is_provisional && !plan.staying.has(site) && plan.sites[site].runs.is_power_of_two() {
                plan.add(analyse(env, method, plan.hopeless, Unloaded::LetsEscape));
            }
            let holders = (0..plan.sites.len()).filter(|&holder| plan.sites[holder].holds.has(site));
            let holders = holders.map(Sites::of).collect();
            Verdict { site, stays: plan.staying.has(site), holds: plan.sites[site].holds, holders }
        })
    }

    /// The analysis neither allocates nor yields, so the lock can be held throughout.
    fn with_plan<T>(&mut self, method: MethodRef, action: impl FnOnce(&mut Env, &mut Plan) -> T) -> T {
        let vm = self.vm.clone();
        let mut placements = vm.placements.lock();
        let plans = placements.0.entry(method.class().id).or_default();
        let plan = plans.entry(method.declared.index()).or_insert_with(|| Plan::new(self, method));
        action(self, plan)
    }
}
