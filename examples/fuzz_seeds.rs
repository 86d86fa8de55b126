//! Writes the first inputs of the fuzz targets to `fuzz/corpus`.

use std::path::Path;
use std::{fs, io};

use jvmem::check::loader_properties::SEEDS;
use jvmem::check::sample_archives::{image, jar};

fn write(target: &str, seeds: impl IntoIterator<Item = Vec<u8>>) -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/corpus").join(target);
    fs::create_dir_all(&folder)?;
    seeds.into_iter().enumerate().try_for_each(|(number, seed)| fs::write(folder.join(format!("seed-{number}")), seed))
}

fn main() -> io::Result<()> {
    let entries: [(&str, &[u8]); 3] =
        [("META-INF/MANIFEST.MF", b"Multi-Release: true\n"), ("a", b"old"), ("META-INF/versions/9/a", b"new")];
    write("class_bytes", SEEDS.iter().map(|class| class.bytes().to_vec()))?;
    write("near_valid_class", (0..=255).map(|first: u8| (0..64).map(|at| first.wrapping_mul(2 * at + 1)).collect()))?;
    write("jar", [false, true].map(|deflate| jar(&entries, deflate)))?;
    write("image", [false, true].map(|compress| image(b"contents", compress)))
}
