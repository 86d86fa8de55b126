//! classpath
