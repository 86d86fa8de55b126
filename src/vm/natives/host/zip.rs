//! `java.util.zip`: checksums, inflating and deflating.

use zlib_rs::adler32::adler32;
use zlib_rs::crc32::crc32;
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, Status, Strategy};

use super::handles::Held;
use crate::vm::runtime::{Abrupt, Env, Native, NativeClass, Obj, Result, Value, field, native, raise};

const INFLATER: &str = "java/util/zip/Inflater";
const WINDOW_BITS: u8 = 15;
/// The most bytes that are copied out of the heap, or into it, at a time.
const PIECE: usize = 64 << 10;

pub const NATIVES: &[NativeClass] = &[
    NativeClass(
        "java/util/zip/CRC32",
        &[
            native!("update", |_: &mut Env, sum: i32, byte: i8| Ok(crc32(sum as u32, &[byte as u8]) as i32)),
            Native { names: "updateBytes0|updateByteBuffer0", function: |env, all| checksum(env, all, crc32) },
        ],
    ),
    NativeClass(
        "java/util/zip/Adler32",
        &[
            native!("update", |_: &mut Env, sum: i32, byte: i8| Ok(adler32(sum as u32, &[byte as u8]) as i32)),
            Native { names: "updateBytes|updateByteBuffer", function: |env, all| checksum(env, all, adler32) },
        ],
    ),
    NativeClass(
        INFLATER,
        &[
            native!("init", |env: &mut Env, raw: bool| Ok(Held::add(&env.vm, Inflater::new(raw)))),
            Native { names: "setDictionary|setDictionaryBuffer", function: set_dictionary::<Inflater> },
            Native {
                names: "inflateBytesBytes|inflateBytesBuffer|inflateBufferBytes|inflateBufferBuffer",
                function: inflate,
            },
            native!("getAdler", |_: &mut Env, this: Held<Inflater>| Ok(this.0.lock().adler as i32)),
            native!("reset", |_: &mut Env, this: Held<Inflater>| {
                this.0.lock().reset();
                Ok(())
            }),
            native!("end", Held::<Inflater>::remove),
        ],
    ),
    NativeClass(
        "java/util/zip/Deflater",
        &[
            native!("init", new_deflater),
            Native { names: "setDictionary|setDictionaryBuffer", function: set_dictionary::<Deflater> },
            Native {
                names: "deflateBytesBytes|deflateBytesBuffer|deflateBufferBytes|deflateBufferBuffer",
                function: deflate,
            },
            native!("getAdler", |_: &mut Env, this: Held<Deflater>| Ok(this.0.lock().adler as i32)),
            native!("reset", |_: &mut Env, this: Held<Deflater>| {
                this.0.lock().reset();
                Ok(())
            }),
            native!("end", Held::<Deflater>::remove),
        ],
    ),
];

/// Bytes of an array, or of direct memory.
struct Span {
    array: Option<Obj>,
    start: i64,
    length: usize,
}

impl Span {
    /// The span that the first arguments give, and the arguments after them.
    fn parse(arguments: &[Value]) -> Result<(Span, &[Value])> {
        let (array, start, length, rest) = match *arguments {
            [Value::Object(Some(array)), Value::Int(at), Value::Int(length), ..] => (Some(array), at.into(), length, 3),
            [Value::Long(address), Value::Int(length), ..] => (None, address, length, 2),
            _ => return Err(Abrupt::null_pointer()),
        };
        Ok((Span { array, start, length: length.max(0) as usize }, &arguments[rest..]))
    }

    /// Up to `most` bytes from `offset` on.
    fn read(&self, env: &mut Env, offset: usize, most: usize) -> Result<Vec<u8>> {
        let (start, count) = (self.start + offset as i64, most.min(self.length - offset));
        match self.array {
            Some(array) => env.read_bytes(array, start as i32, count as i32),
            None => Ok(env.vm.direct.with_bytes(start, count, <[u8]>::to_vec)?),
        }
    }

    fn write(&self, env: &mut Env, offset: usize, bytes: &[u8]) -> Result<()> {
        match self.array {
            Some(array) => env.write_bytes(array, self.start as i32 + offset as i32, bytes),
            None => Ok(env.vm.direct.write_bytes(self.start + offset as i64, bytes)?),
        }
    }
}

fn checksum(env: &mut Env, arguments: &[Value], update: fn(u32, &[u8]) -> u32) -> Result<Value> {
    let span = match arguments[1..] {
        [Value::Long(address), Value::Int(at), length] => Span::parse(&[(address + i64::from(at)).into(), length])?.0,
        _ => Span::parse(&arguments[1..])?.0,
    };
    let mut sum = arguments[0].bits() as u32;
    for offset in (0..span.length).step_by(PIECE) {
        sum = update(sum, &span.read(env, offset, PIECE)?);
    }
    Ok(Value::Int(sum as i32))
}

/// How many bytes a step took and gave.
#[derive(Clone, Copy, Default)]
struct Progress {
    taken: usize,
    given: usize,
}

impl Progress {
    /// With two flags, as the library takes them apart.
    fn pack(self, finished: bool, last_flag: bool) -> Value {
        Value::Long(
            self.taken as i64 | (self.given as i64) << 31 | i64::from(finished) << 62 | i64::from(last_flag) << 63,
        )
    }
}

/// Runs `step` on pieces of the input and the output until one of them is used up, or it says to stop. It is told
/// whether it has the last of the input.
fn pump(
    env: &mut Env,
    (input, output): (Span, Span),
    mut step: impl FnMut(&[u8], &mut [u8], bool) -> (Progress, bool),
) -> Result<Progress> {
    let (mut total, mut room) = (Progress::default(), vec![0; output.length.min(PIECE)]);
    // A small output takes little input, so a long input is not copied whole on every call.
    let most = PIECE.min(2 * output.length + 256);
    loop {
        let (piece, room) = (input.read(env, total.taken, most)?, &mut room[..PIECE.min(output.length - total.given)]);
        let (Progress { taken, given }, stop) = step(&piece, room, total.taken + piece.len() == input.length);
        output.write(env, total.given, &room[..given])?;
        total = Progress { taken: total.taken + taken, given: total.given + given };
        let drained = total.taken == input.length && given < room.len();
        if stop || drained || total.given == output.length || taken + given == 0 {
            return Ok(total);
        }
    }
}

trait Dictionary: Send + 'static {
    /// Says whether it fits the stream.
    fn set(&mut self, dictionary: &[u8]) -> bool;
}

fn set_dictionary<T: Dictionary>(env: &mut Env, arguments: &[Value]) -> Result<Value> {
    let (Held::<T>(this), (span, _)) = (env.convert(arguments[0])?, Span::parse(&arguments[1..])?);
    let dictionary = span.read(env, 0, usize::MAX)?;
    if this.lock().set(&dictionary) { Ok(Value::Void) } else { Err(Abrupt::bare("IllegalArgumentException")) }
}

struct Inflater {
    stream: Inflate,
    raw: bool,
    /// The checksum of the output, or that of the dictionary that is needed.
    adler: u32,
}

impl Inflater {
    fn new(raw: bool) -> Inflater {
        Inflater { stream: Inflate::new(!raw, WINDOW_BITS), raw, adler: u32::from(!raw) }
    }

    fn reset(&mut self) {
        self.stream.reset(!self.raw);
        self.adler = u32::from(!self.raw);
    }

    fn step(&mut self, input: &[u8], output: &mut [u8]) -> (Progress, std::result::Result<Status, InflateError>) {
        let before = (self.stream.total_in(), self.stream.total_out());
        let status = self.stream.decompress(input, output, InflateFlush::SyncFlush);
        let (taken, given) = (self.stream.total_in() - before.0, (self.stream.total_out() - before.1) as usize);
        match status {
            Err(InflateError::NeedDict { dict_id }) => self.adler = dict_id,
            _ if !self.raw => self.adler = adler32(if before.1 == 0 { 1 } else { self.adler }, &output[..given]),
            _ => {}
        }
        (Progress { taken: taken as usize, given }, status)
    }
}

impl Dictionary for Inflater {
    fn set(&mut self, dictionary: &[u8]) -> bool {
        self.stream.set_dictionary(dictionary).is_ok()
    }
}

fn inflate(env: &mut Env, arguments: &[Value]) -> Result<Value> {
    let (this, Held::<Inflater>(inflater)) = (env.convert(arguments[0])?, env.convert(arguments[1])?);
    let (input, rest) = Span::parse(&arguments[2..])?;
    let mut status = Ok(Status::Ok);
    let progress = pump(env, (input, Span::parse(rest)?.0), |input, output, _| {
        let progress;
        (progress, status) = inflater.lock().step(input, output);
        (progress, status != Ok(Status::Ok))
    })?;
    match status {
        Ok(status) => Ok(progress.pack(status == Status::StreamEnd, false)),
        Err(InflateError::NeedDict { .. }) => Ok(progress.pack(false, true)),
        Err(InflateError::MemError) => Err(Abrupt::bare("OutOfMemoryError")),
        Err(error) => {
            env.set(this, field!(INFLATER, "inputConsumed"), progress.taken as i32)?;
            env.set(this, field!(INFLATER, "outputConsumed"), progress.given as i32)?;
            let message = inflater.lock().stream.error_message().unwrap_or(error.as_str());
            Err(raise("java/util/zip/DataFormatException", message))
        }
    }
}

struct Deflater {
    stream: Deflate,
    config: DeflateConfig,
    /// The checksum of the input, or before any, that of the dictionary.
    adler: u32,
    /// Kept until the stream starts, in case the strategy changes.
    dictionary: Vec<u8>,
}

fn strategy(number: i32) -> Strategy {
    Strategy::try_from(number).unwrap_or_default()
}

fn new_deflater(env: &mut Env, level: i32, strategy_number: i32, raw: bool) -> Result<i64> {
    if !(-1..=9).contains(&level) {
        return Err(Abrupt::bare("IllegalArgumentException"));
    }
    let window_bits = i32::from(WINDOW_BITS) * if raw { -1 } else { 1 };
    let config = DeflateConfig { level, window_bits, strategy: strategy(strategy_number), ..Default::default() };
    Ok(Held::add(&env.vm, Deflater { stream: Deflate::new_with_config(config), config, adler: 1, dictionary: vec![] }))
}

impl Deflater {
    fn reset(&mut self) {
        (self.stream, self.adler, self.dictionary) = (Deflate::new_with_config(self.config), 1, Vec::new());
    }

    fn is_fresh(&self) -> bool {
        self.stream.total_in() + self.stream.total_out() == 0
    }

    /// Says whether it could: a stream that has started must be flushed first, and keeps the default strategy.
    fn configure(&mut self, level: i32, strategy: Strategy) -> bool {
        (self.config.level, self.config.strategy) = (level, strategy);
        if !self.is_fresh() {
            return self.stream.set_level(level) != Ok(Status::BufError);
        }
        let dictionary = std::mem::take(&mut self.dictionary);
        self.reset();
        dictionary.is_empty() || self.set(&dictionary)
    }

    fn step(&mut self, input: &[u8], output: &mut [u8], flush: DeflateFlush) -> (Progress, bool) {
        let before = (self.stream.total_in(), self.stream.total_out());
        let status = self.stream.compress(input, output, flush);
        let (taken, given) = ((self.stream.total_in() - before.0) as usize, self.stream.total_out() - before.1);
        if self.config.window_bits > 0 {
            self.adler = adler32(if before.0 == 0 { 1 } else { self.adler }, &input[..taken]);
        }
        (Progress { taken, given: given as usize }, status == Ok(Status::StreamEnd))
    }
}

impl Dictionary for Deflater {
    fn set(&mut self, dictionary: &[u8]) -> bool {
        self.dictionary = dictionary.to_vec();
        self.stream.set_dictionary(dictionary).map(|adler| self.adler = adler).is_ok()
    }
}

fn deflate(env: &mut Env, arguments: &[Value]) -> Result<Value> {
    let (Held::<Deflater>(deflater), (input, rest)) = (env.convert(arguments[1])?, Span::parse(&arguments[2..])?);
    let (output, rest) = Span::parse(rest)?;
    // The lowest bit asks for the strategy and the level above it.
    let (flush, settings): (i32, i32) = (env.convert(rest[0])?, env.convert(rest[1])?);
    let configure = || settings & 1 == 0 || deflater.lock().configure(settings >> 3, strategy(settings >> 1 & 3));
    let is_fresh = deflater.lock().is_fresh();
    if settings & 1 != 0 && is_fresh {
        return Ok(Progress::default().pack(false, !configure()));
    }
    let flush = if settings & 1 == 0 { DeflateFlush::try_from(flush).unwrap_or_default() } else { DeflateFlush::Block };
    let (mut finished, room) = (false, output.length);
    let progress = pump(env, (input, output), |input, output, is_last| {
        let progress;
        (progress, finished) = deflater.lock().step(input, output, if is_last { flush } else { DeflateFlush::NoFlush });
        (progress, finished)
    })?;
    Ok(progress.pack(finished, settings & 1 != 0 && (progress.given == room || !configure())))
}
