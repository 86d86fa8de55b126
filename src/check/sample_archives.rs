//! Small jars and run-time images, for tests and as seeds for fuzzing.

use std::io::Write;

use flate2::Compression;
use flate2::write::{DeflateEncoder, ZlibEncoder};

/// A jar with these entries, deflated or stored.
pub fn jar(entries: &[(&str, &[u8])], deflate: bool) -> Vec<u8> {
    let (mut out, mut directory) = (Vec::new(), Vec::new());
    for (name, contents) in entries {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        let data = if deflate {
            encoder.write_all(contents).and_then(|()| encoder.finish()).expect("memory")
        } else {
            contents.to_vec()
        };
        let mut crc = flate2::Crc::new();
        crc.update(contents);
        let method = if deflate { 8 } else { 0 };
        let shared = [20, method, 0, crc.sum(), data.len() as u32, contents.len() as u32, name.len() as u32]
            .map(u32::to_le_bytes);
        // The method is a `u2`, not a `u4`.
        let shared = [&shared[0][..], &shared[1][..2], shared[2..].as_flattened()].concat();
        let offset = (out.len() as u32).to_le_bytes();
        directory.extend([&b"PK\x01\x02\x14\0"[..], &shared, &[0; 10], &offset, name.as_bytes()].concat());
        out.extend([&b"PK\x03\x04"[..], &shared, name.as_bytes(), &data].concat());
    }
    let count = (entries.len() as u16).to_le_bytes();
    let place = [directory.len() as u32, out.len() as u32].map(u32::to_le_bytes);
    [&out, &directory, &b"PK\x05\x06\0\0\0\0"[..], &count, &count, place.as_flattened(), &[0; 2]].concat()
}

/// An image whose one resource is `/m/p/C.class`, compressed or not.
pub fn image(contents: &[u8], compress: bool) -> Vec<u8> {
    let strings = b"\0m\0p\0C\0class\0zip\0";
    let mut stored = contents.to_vec();
    if compress {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        let data = encoder.write_all(contents).and_then(|()| encoder.finish()).expect("memory");
        let sizes = [data.len() as u64, contents.len() as u64].map(u64::to_ne_bytes);
        stored = [&0xCAFE_FAFA_u32.to_ne_bytes(), sizes.as_flattened(), &13_u32.to_ne_bytes(), &[0, 0, 0, 0, 1], &data]
            .concat();
    }
    let mut location = Vec::new();
    for (kind, value) in (1..).zip([1, 3, 5, 7, 0, if compress { stored.len() } else { 0 }, contents.len()]) {
        location.push(kind << 3 | 3);
        location.extend((value as u32).to_be_bytes());
    }
    location.push(0);
    let head = [0xCAFE_DADA, 0x0001_0000, 0, 1, 1, location.len() as u32, strings.len() as u32, u32::MAX, 0]
        .map(u32::to_ne_bytes);
    [head.as_flattened(), &location, strings, &stored].concat()
}
