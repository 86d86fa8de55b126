//! The run-time image of a JDK, `lib/modules`.

use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::ReadError;
use super::inflate::inflate;
use crate::classfile::Text;

const HEADER_BYTES: usize = 28;
const HASH_FACTOR: u32 = 0x0100_0193;
const COMPRESSED_HEADER_BYTES: usize = 29;

/// A perfect hash table from `/module/path` to contents.
pub struct JImage {
    path: PathBuf,
    bytes: Bytes,
    slots: usize,
    /// Where each part starts.
    locations: usize,
    strings: usize,
    contents: usize,
}

/// The attributes of a resource, by kind: 1 to 4 are the parts of its name.
type Location = [u64; 8];
const OFFSET: usize = 5;
const STORED_SIZE: usize = 6;
const SIZE: usize = 7;

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(*bytes.get(at..)?.first_chunk()?))
}

impl JImage {
    /// Maps the file.
    pub fn open(path: &Path) -> Result<JImage, ReadError> {
        JImage::from_bytes(path, crate::os::file::map(path).map_err(|error| ReadError::new(path, error))?)
    }

    /// Reads an image that is in memory. `path` is for messages.
    pub fn from_bytes(path: &Path, bytes: Bytes) -> Result<JImage, ReadError> {
        let [magic, version, _, _, slots, locations_size, strings_size] =
            std::array::from_fn(|index| u64::from(word(&bytes, 4 * index).unwrap_or(0)));
        let locations = HEADER_BYTES as u64 + 8 * slots;
        let (strings, contents) = (locations + locations_size, locations + locations_size + strings_size);
        let fault = if magic != 0xCAFE_DADA {
            "not a run-time image for this machine's byte order".into()
        } else if version != 0x0001_0000 {
            format!("image format {}.{} is not supported, only 1.0", version >> 16, version & 0xFFFF)
        } else if slots == 0 || contents > bytes.len() as u64 {
            "the image is truncated".into()
        } else {
            let [slots, locations, strings, contents] = [slots, locations, strings, contents].map(|at| at as usize);
            return Ok(JImage { path: path.into(), bytes, slots, locations, strings, contents });
        };
        Err(ReadError { path: path.into(), cause: fault })
    }

    /// The whole file.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The resource at a path such as `java/lang/Object.class` in a module. Unless it is compressed, nothing is copied.
    pub fn find(&self, module: &str, path: &str) -> Result<Option<Bytes>, ReadError> {
        self.read(&[b"/", module.as_bytes(), b"/", path.as_bytes()].concat())
    }

    /// The class file for an internal name in a module.
    pub fn find_class(&self, module: &str, name: Text<'_>) -> Result<Option<Bytes>, ReadError> {
        self.read(&[b"/", module.as_bytes(), b"/", name.as_bytes(), b".class"].concat())
    }

    /// The module that holds a package such as `java/lang`.
    pub fn module_of(&self, package: Text<'_>) -> Option<&str> {
        let dotted = package.as_bytes().iter().map(|&byte| if byte == b'/' { b'.' } else { byte });
        let name: Vec<u8> = b"/packages/".iter().copied().chain(dotted).collect();
        let (modules, _) = self.stored(&self.locate(&name)?)?.as_chunks::<8>();
        let holder = modules.iter().find(|row| word(*row, 0) == Some(0))?;
        str::from_utf8(self.string(word(holder, 4)?.into())).ok()
    }

    /// The module and path of every resource, in no particular order.
    pub fn resources(&self) -> impl Iterator<Item = (&str, String)> {
        (0..self.slots).filter_map(|slot| {
            let name = self.name_parts(&self.location(slot)?);
            let module = str::from_utf8(name[1]).ok().filter(|name| !matches!(*name, "" | "modules" | "packages"))?;
            Some((module, Text::from_bytes(&name[3..].concat()).to_string()))
        })
    }

    /// The names of the modules, sorted.
    pub fn modules(&self) -> Vec<&str> {
        // The folder `/modules` lists the locations of its children.
        let children = self.locate(b"/modules").and_then(|folder| self.stored(&folder)).unwrap_or_default();
        let locations = children.as_chunks::<4>().0.iter().filter_map(|&at| self.location_at(u32::from_ne_bytes(at)));
        let mut names: Vec<_> = locations.filter_map(|child| str::from_utf8(self.string(child[3])).ok()).collect();
        names.sort_unstable();
        names
    }

    fn read(&self, name: &[u8]) -> Result<Option<Bytes>, ReadError> {
        let Some(location) = self.locate(name) else { return Ok(None) };
        let contents = self.stored(&location).ok_or("the image is truncated".into()).and_then(|stored| {
            if location[STORED_SIZE] == 0 {
                Ok(self.bytes.slice_ref(stored))
            } else {
                self.decompress(stored, location[SIZE])
            }
        });
        let failed =
            |cause| ReadError::new(&self.path, format_args!("cannot read {}: {cause}", Text::from_bytes(name)));
        contents.map(Some).map_err(failed)
    }

    fn decompress(&self, stored: &[u8], size: u64) -> Result<Bytes, String> {
        let (header, data) = stored.split_at_checked(COMPRESSED_HEADER_BYTES).ok_or("it is truncated")?;
        match (word(header, 0), self.string(word(header, 20).unwrap_or(0).into())) {
            (Some(0xCAFE_FAFA), b"zip") => inflate(data, size, true),
            (_, other) => Err(format!("compression `{}` is not supported, only `zip`", Text::from_bytes(other))),
        }
    }

    fn stored(&self, location: &Location) -> Option<&[u8]> {
        let size = if location[STORED_SIZE] == 0 { location[SIZE] } else { location[STORED_SIZE] };
        self.bytes[self.contents..].get(usize::try_from(location[OFFSET]).ok()?..)?.get(..usize::try_from(size).ok()?)
    }

    fn locate(&self, name: &[u8]) -> Option<Location> {
        let slot_for = |seed: u32| {
            let hash = name.iter().fold(seed, |hash, &byte| hash.wrapping_mul(HASH_FACTOR) ^ u32::from(byte));
            (hash & 0x7FFF_FFFF) as usize % self.slots
        };
        let slot = match word(&self.bytes, HEADER_BYTES + 4 * slot_for(HASH_FACTOR))? as i32 {
            0 => return None,
            direct @ ..0 => !direct as usize,
            seed => slot_for(seed as u32),
        };
        // An absent name can land on any slot.
        let location = self.location(slot)?;
        let rest = self.name_parts(&location).iter().try_fold(name, |rest, part| rest.strip_prefix(*part))?;
        rest.is_empty().then_some(location)
    }

    fn location(&self, slot: usize) -> Option<Location> {
        self.location_at(word(&self.bytes[HEADER_BYTES + 4 * self.slots..self.locations], slot.checked_mul(4)?)?)
    }

    fn location_at(&self, offset: u32) -> Option<Location> {
        let mut rest = self.bytes[self.locations..self.strings].get(offset as usize..)?;
        let mut location = Location::default();
        for _ in 0..location.len() {
            let head = usize::from(*rest.split_off_first()?);
            if head >> 3 == 0 {
                return Some(location);
            }
            let digits = rest.split_off(..=head & 7)?;
            *location.get_mut(head >> 3)? = digits.iter().fold(0, |value, &byte| value << 8 | u64::from(byte));
        }
        None
    }

    /// The pieces of `/module/parent/base.extension`. An absent part takes its punctuation with it.
    fn name_parts(&self, location: &Location) -> [&[u8]; 8] {
        let [module, parent, base, extension] = [1, 2, 3, 4].map(|kind| self.string(location[kind]));
        let beside = |part: &[u8], mark: &'static [u8]| if part.is_empty() { &[] } else { mark };
        [
            beside(module, b"/"),
            module,
            beside(module, b"/"),
            parent,
            beside(parent, b"/"),
            base,
            beside(extension, b"."),
            extension,
        ]
    }

    fn string(&self, offset: u64) -> &[u8] {
        let rest = self.bytes[self.strings..self.contents].get(offset as usize..).unwrap_or_default();
        std::ffi::CStr::from_bytes_until_nul(rest).unwrap_or_default().to_bytes()
    }
}
