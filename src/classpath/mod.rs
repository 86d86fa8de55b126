//! classpath

pub mod embedded;
