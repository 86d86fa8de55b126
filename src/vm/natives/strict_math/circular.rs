//! The sine, the cosine, the tangent, and the angle of a point.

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
const TANGENT_CUBIC: f64 = f64::from_bits(0x3FD5_5555_5555_5563);
/// Every other term after the cubic, and those between them.
const TANGENT: [[u64; 6]; 2] = [
    [
        0x3FC1_1111_1110_FE7A,
        0x3F96_64F4_8406_D637,
        0x3F6D_6D22_C956_0328,
        0x3F43_44D8_F2F2_6501,
        0x3F14_7E88_A037_92A6,
        0xBEF3_75CB_DB60_5373,
    ],
    [
        0x3FAB_A1BA_1BB3_41FE,
        0x3F82_26E3_E96E_8493,
        0x3F57_DBC8_FEE0_8315,
        0x3F30_26F7_1A8D_1068,
        0x3F12_B80F_32F0_A7E9,
        0x3EFB_2A70_74BF_7AD4,
    ],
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

pub fn tan(x: f64) -> f64 {
    if !x.is_finite() {
        return f64::NAN;
    }
    let (quarters, head, tail) = if high(x) <= EIGHTH_TURN { (0, x, 0.0) } else { reduce(x) };
    let (is_odd, sign) = (quarters & 1 != 0, head.signum());
    if high(head) < 0x3E30_0000 {
        return if is_odd { negative_reciprocal(head, tail) } else { head };
    }
    // Near π/4 the series is summed for the distance from there.
    let is_steep = high(head) >= 0x3FE5_9428;
    let (x, tail) =
        if is_steep { ((FRAC_PI_4 - sign * head) + (PI_TAIL / 4.0 - sign * tail), 0.0) } else { (head, tail) };
    let square = x * x;
    let (cube, [odd, even]) = (square * x, TANGENT.map(|terms| polynomial(square * square, &terms)));
    let rest = (tail + square * (cube * (odd + square * even) + tail)) + TANGENT_CUBIC * cube;
    let (sum, one) = (x + rest, if is_odd { -1.0 } else { 1.0 });
    if is_steep {
        sign * (one - 2.0 * (x - (sum * sum / (sum + one) - rest)))
    } else if is_odd {
        negative_reciprocal(x, rest)
    } else {
        sum
    }
}

/// -1 / (head + tail), corrected by products of halves, which are exact.
fn negative_reciprocal(head: f64, tail: f64) -> f64 {
    let upper_half = |x: f64| f64::from_bits(x.to_bits() >> 32 << 32);
    let (sum, estimate) = (upper_half(head + tail), -1.0 / (head + tail));
    let short = upper_half(estimate);
    short + estimate * ((1.0 + short * sum) + short * (tail - (sum - head)))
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
