//! Pictures of the seven areas of a running VM: first as plain data, then as text.

mod capture;
mod demo;
pub mod picture;
mod text;

pub(crate) use capture::{Extras, capture};
pub use demo::{Comparison, Output, Scene, compare};
pub(crate) use text::ALL_AREAS;
use text::{Page, Purpose, View, bold, dim};

use crate::vm::runtime::{Env, Result};

/// The named areas of a program of any size, under a title.
pub(crate) fn draw(env: &mut Env, areas: &str, title: &str) -> Result<String> {
    let picture = capture(env, Extras::default())?;
    let machine = if env.vm.options.checked { "the model, with every area checked" } else { "the fast machine" };
    let mut page = Page::default();
    page.blank();
    page.line(0, bold(title) + dim(format!(" ({machine})")));
    View { picture: &picture, earlier: &[], areas, purpose: Purpose::Report }.draw(&mut page);
    Ok(page.0)
}
