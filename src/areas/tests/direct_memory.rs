use super::assert_breaks;
use crate::areas::{DirectMemory, OutOfMemoryError, ReadOnly};
use crate::{Kind, Rule};

#[test]
fn misuse_of_an_address_is_caught() {
    let memory = DirectMemory::new(None);
    let (buffer, image) = (memory.allocate(8).unwrap(), memory.register(Box::new(ReadOnly(b"data"))).unwrap());
    assert_breaks!(Rule::DirectMemoryBounds, memory.fill(buffer + 1, usize::MAX, 0));
    assert_breaks!(Rule::DirectMemoryNoReferences, memory.load(buffer, Kind::Reference));
    assert_breaks!(Rule::DirectMemoryReadOnly, memory.copy(buffer, image, 1));
    assert_breaks!(Rule::DirectMemoryFreedOnce, memory.free(buffer + 1));
    assert_breaks!(Rule::DirectMemoryFreedOnce, memory.free(image));
    memory.free(buffer).unwrap();
    assert_breaks!(Rule::DirectMemoryFreedOnce, memory.free(buffer));
    for address in [buffer, 0, -1] {
        assert_breaks!(Rule::DirectMemoryLive, memory.store(address, Kind::Byte, 0));
    }
    insta::assert_snapshot!(memory, @r"
    direct memory: 0 bytes, peak 8
      0x8000000000: 4 bytes, registered, read-only
    ");
}

#[test]
fn reallocation_keeps_the_bytes_and_the_limit() {
    let memory = DirectMemory::new(Some(8));
    let old = memory.allocate(4).unwrap();
    memory.write_bytes(old, &[1, 2, 3, 4]).unwrap();
    assert_eq!(memory.reallocate(old, 9), Ok(Err(OutOfMemoryError::Direct { requested: 9 })));
    let new = memory.reallocate(old, 8).unwrap().unwrap();
    memory.copy(new, new + 2, 4).unwrap();
    assert_eq!(memory.compare_exchange(new, Kind::Byte, 9, 7), Ok(1));
    assert_eq!(memory.compare_exchange(new, Kind::Byte, 1, 7), Ok(1));
    assert_eq!((memory.load(new, Kind::Long), memory.check()), (Ok(0x0403_0201_0207), Ok(())));
}

#[test]
fn a_region_may_be_larger_than_an_int_can_count() {
    let (memory, size) = (DirectMemory::new(None), (2 << 30) + 8);
    let last = memory.allocate(size).unwrap() + size as i64 - 8;
    memory.store(last, Kind::Long, 5).unwrap();
    assert_eq!(memory.load(last, Kind::Long), Ok(5));
    assert!(memory.allocate(usize::MAX).is_err());
}
