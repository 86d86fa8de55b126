//! The network and other processes, which jvmem leaves alone. Each way to them fails with a message that says so.

use super::errors::IO_EXCEPTION;
use crate::vm::runtime::{Abrupt, Env, NativeClass, Result, native, raise};

const NO_NETWORK: &str = "jvmem does not support the network";

pub const NATIVES: &[NativeClass] = &[
    // Addresses and URLs are values too, so their classes must initialise.
    NativeClass(
        "java/net/InetAddress|java/net/Inet4Address|java/net/Inet6Address|java/net/InetAddressImplFactory|\
         java/net/NetworkInterface|java/net/DatagramPacket|sun/nio/ch/Net|sun/nio/ch/UnixDomainSockets|\
         sun/net/spi/DefaultProxySelector|java/lang/ProcessImpl",
        &[
            native!("init()V", |_: &mut Env| Ok(())),
            native!("isIPv4Available", |_: &mut Env| Ok(true)),
            native!("init()Z|isIPv6Supported|isIPv6Available0|isReusePortAvailable0", |_: &mut Env| Ok(false)),
            native!("shouldShutdownWriteBeforeClose0|shouldSetBothIPv4AndIPv6Options0", |_: &mut Env| Ok(false)),
            native!("isExclusiveBindAvailable", |_: &mut Env| Ok(-1)),
            native!("socket0|getAll|getByName0|getByIndex0|getByInetAddress0|boundInetAddress0", no_socket),
        ],
    ),
    NativeClass(
        "java/net/Inet4AddressImpl",
        &[
            native!("getLocalHostName", |_: &mut Env| Ok(rustix::system::uname()
                .nodename()
                .to_string_lossy()
                .into_owned())),
            native!("lookupAllHostAddr", |_: &mut Env, _: (), name: String| unknown_host(&name)),
            native!("getHostByAddr", |_: &mut Env| unknown_host("an address")),
            native!("isReachable0", no_socket),
        ],
    ),
    NativeClass(
        "java/lang/ProcessImpl",
        &[native!("forkAndExec", |_: &mut Env| Err::<(), _>(no_processes(IO_EXCEPTION)))],
    ),
    NativeClass(
        "java/lang/ProcessHandleImpl",
        &[native!("destroy0", |_: &mut Env| Err::<(), _>(no_processes("UnsupportedOperationException")))],
    ),
    // An inherited channel is a socket.
    NativeClass("sun/nio/ch/InheritedChannel", &[native!("dup", no_socket)]),
    NativeClass(
        "jdk/net/LinuxSocketOptions",
        &[native!("quickAckSupported0|keepAliveOptionsSupported0|incomingNapiIdSupported0", |_: &mut Env| Ok(false))],
    ),
];

fn no_socket(_: &mut Env) -> Result<()> {
    Err(raise("java/net/SocketException", NO_NETWORK))
}

fn unknown_host(name: &str) -> Result<()> {
    Err(raise("java/net/UnknownHostException", format_args!("{name}: {NO_NETWORK}")))
}

fn no_processes(class: &'static str) -> Abrupt {
    raise(class, "jvmem does not support starting or ending processes")
}
