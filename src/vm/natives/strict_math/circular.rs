//! The sine, the cosine, and the angle of a point.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::reduction::reduce;
use super::{high, polynomial, with_high};

const SINE_CUBIC: f64 = f64::from_bits(0xBFC5_5555_5555_5549);
const SINE: [u64; 5] =
    [0x3F81_1111_1110_F8A6, 0xBF2A_01A0_19C1_61D5, 0x3EC7_1DE3_57B1_FE7D, 0xBE5A_E5E6_8A2B_9CEB, 0x3DE5_D93A_5ACF_D57C];
const COSINE: [u64; 6] = [
    0x3FA5_5555_5555_554C,
    0xBF56_C16C_16C1_5177,
    0x3EFA_01A0_19CB_1590,
    0xBE92_7E4F_809C_52AD,
    0x3E21_EE9E_BDB4_B1C4,
    0xBDA8_FAE9_BE88_38D4,
];
/// What `PI` lacks of π.
const PI_TAIL: f64 = f64::from_bits(0x3CA1_A626_3314_5C07);
/// The high words of π/4 and of 2^-27.
const EIGHTH_TURN: i32 = 0x3FE9_21FB;
const TINY: i32 = 0x3E40_0000;

pub fn sin(x: f64) -> f64 {
    if high(x) <= EIGHTH_TURN { small_sine(x, None) } else { turned(x, 0) }
}

pub fn cos(x: f64) -> f64 {
    if high(x) <= EIGHTH_TURN { small_cosine(x, 0.0) } else { turned(x, 1) }
}

/// The sine of `x` plus some quarter turns.
fn turned(x: f64, quarters: i32) -> f64 {
    if !x.is_finite() {
        return f64::NAN;
    }
    let (more, head, tail) = reduce(x);
    let size = if (quarters + more) & 1 == 0 { small_sine(head, Some(tail)) } else { small_cosine(head, tail) };
    if (quarters + more) & 2 == 0 { size } else { -size }
}

fn small_sine(x: f64, tail: Option<f64>) -> f64 {
    let square = x * x;
    let (cube, rest) = (square * x, polynomial(square, &SINE));
    match tail {
        _ if high(x) < TINY => x,
        None => x + cube * (SINE_CUBIC + square * rest),
        Some(tail) => x - ((square * (0.5 * tail - cube * rest) - tail) - cube * SINE_CUBIC),
    }
}

fn small_cosine(x: f64, tail: f64) -> f64 {
    // Taken from both 1 and x²/2, so that their difference loses less.
    let shift = match high(x) {
        ..TINY => return 1.0,
        TINY..0x3FD3_3333 => 0.0,
        0x3FE9_0001.. => 0.28125,
        high => with_high(0.0, high - 0x0020_0000),
    };
    let square = x * x;
    (1.0 - shift) - ((0.5 * square - shift) - (square * (square * polynomial(square, &COSINE)) - x * tail))
}

pub fn atan2(y: f64, x: f64) -> f64 {
    let (is_left, scale) = (x.is_sign_negative(), (high(y) - high(x)) >> 20);
    let size = match () {
        () if x.is_nan() || y.is_nan() => return x + y,
        () if x == 1.0 => return libm::atan(y),
        () if x.is_infinite() && y.is_infinite() => FRAC_PI_4 * if is_left { 3.0 } else { 1.0 },
        () if y == 0.0 || x.is_infinite() => PI * f64::from(is_left),
        () if x == 0.0 || y.is_infinite() => FRAC_PI_2,
        () => {
            let angle = match scale {
                61.. => FRAC_PI_2 + 0.5 * PI_TAIL,
                ..-60 if is_left => 0.0,
                _ => libm::atan((y / x).abs()),
            };
            if is_left { PI - (angle - PI_TAIL) } else { angle }
        }
    };
    size.copysign(y)
}
