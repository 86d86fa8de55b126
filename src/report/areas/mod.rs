//! Pictures of the seven areas of a running VM: first as plain data, then as text.

mod capture;
mod demo;
pub mod picture;
mod text;

use std::io::Write;
use std::sync::Arc;

pub(crate) use capture::{Extras, capture};
pub use demo::{Comparison, Output, Scene, compare};
use text::{ALL_AREAS, Page, Purpose, View, bold, dim};

use crate::vm::runtime::{Env, Observer, Result};

/// Draws all areas on stderr when the program ends.
pub(crate) fn at_exit() -> Arc<dyn Observer> {
    Arc::new(Report)
}

struct Report;

impl Observer for Report {
    fn exiting(&self, env: &mut Env) -> Result<()> {
        let picture = capture(env, Extras::default())?;
        let machine = if env.vm.options.checked { "the model, with every area checked" } else { "the fast machine" };
        let mut page = Page::default();
        page.blank();
        page.line(0, bold("The seven areas at exit") + dim(format!(" ({machine})")));
        View { picture: &picture, earlier: &[], areas: ALL_AREAS, purpose: Purpose::Report }.draw(&mut page);
        // Nobody could be told that stderr is closed, and the program's exit status stands.
        _ = anstream::stderr().write_all(page.0.as_bytes());
        Ok(())
    }
}
