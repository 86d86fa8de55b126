//! The fields that HotSpot adds to a class. They are in no class file.

use super::Release::{self, Jdk8, Jdk11, Jdk17, Jdk21, Jdk25};
use crate::Kind::{self, Boolean, Byte, Int, Long, Reference, Short};

/// Names and kinds, in the order that they are placed in.
pub(super) type Added = &'static [(&'static str, Kind)];

/// What a concrete Flight Recorder event gets.
pub(super) const EVENT: Added = &[("startTime", Long), ("duration", Long)];

/// The class that every Flight Recorder event is below.
pub(super) fn event_root(release: Release) -> &'static [u8] {
    if release == Jdk8 { b"jdk/jfr/Event" } else { b"jdk/internal/event/Event" }
}

/// What the boot class of this internal name gets.
#[rustfmt::skip]
pub(super) fn to_boot_class(name: &[u8], release: Release) -> Added {
    const KLASS: (&str, Kind) = ("klass", Long);
    const ARRAY: (&str, Kind) = ("array_klass", Long);
    const SIZE: (&str, Kind) = ("oop_size", Int);
    const STATICS: (&str, Kind) = ("static_oop_field_count", Int);
    const DOMAIN: (&str, Kind) = ("protection_domain", Reference);
    const SIGNERS: (&str, Kind) = ("signers", Reference);
    const SOURCE: (&str, Kind) = ("source_file", Reference);
    const LOCK: (&str, Kind) = ("init_lock", Reference);
    match (name, release) {
        (b"java/lang/Class", Jdk8) => &[KLASS, ARRAY, SIZE, STATICS, DOMAIN, LOCK, SIGNERS],
        (b"java/lang/Class", Jdk11 | Jdk17) => &[KLASS, ARRAY, SIZE, STATICS, DOMAIN, SIGNERS, SOURCE],
        (b"java/lang/Class", Jdk21) => &[KLASS, ARRAY, SIZE, STATICS, DOMAIN, SIGNERS, SOURCE, LOCK],
        (b"java/lang/Class", Jdk25) => &[KLASS, ARRAY, SIZE, STATICS, SOURCE, LOCK],
        (b"java/lang/ClassLoader", _) => &[("loader_data", Long)],
        (b"java/lang/String", Jdk17 | Jdk21 | Jdk25) => &[("flags", Byte)],
        (b"java/lang/Module", Jdk11 | Jdk17 | Jdk21 | Jdk25) => &[("module_entry", Long)],
        (b"java/lang/StackFrameInfo", Jdk11 | Jdk17 | Jdk21 | Jdk25) => &[("version", Short)],
        (b"java/lang/InternalError", Jdk17 | Jdk21 | Jdk25) => &[("during_unsafe_access", Boolean)],
        (b"java/lang/Thread", Jdk21 | Jdk25) => &[
            ("jvmti_thread_state", Long),
            ("jvmti_VTMS_transition_disable_count", Int),
            ("jfr_epoch", Short),
            ("jvmti_is_in_VTMS_transition", Boolean),
        ],
        (b"java/lang/VirtualThread", Jdk25) => &[("objectWaiter", Long)],
        (b"java/lang/invoke/MemberName", Jdk8) => &[("vmindex", Long), ("vmtarget", Long), ("vmloader", Reference)],
        (b"java/lang/invoke/MemberName", _) => &[("vmindex", Long)],
        (b"java/lang/invoke/ResolvedMethodName", Jdk11 | Jdk17 | Jdk21) => &[("vmholder", Reference), ("vmtarget", Long)],
        (b"java/lang/invoke/ResolvedMethodName", Jdk25) => &[("vmtarget", Long)],
        (b"java/lang/invoke/MethodHandleNatives$CallSiteContext", Jdk11) => &[("vmdependencies", Long)],
        (b"java/lang/invoke/MethodHandleNatives$CallSiteContext", Jdk17)
        | (b"java/lang/invoke/CallSite", Jdk21 | Jdk25) => &[("vmdependencies", Long), ("last_cleanup", Long)],
        (b"jdk/internal/vm/StackChunk", Jdk21) => {
            &[("pc", Long), ("maxThawingSize", Int), ("flags", Byte), ("cont", Reference)]
        }
        (b"jdk/internal/vm/StackChunk", Jdk25) => {
            &[("pc", Long), ("maxThawingSize", Int), ("flags", Byte), ("lockStackSize", Byte), ("cont", Reference)]
        }
        _ => &[],
    }
}
