//! Logarithms. Each writes its argument as 2^k (1 + f), with f near 0, and sums a series in f / (2 + f).

use std::f64::consts::LOG10_E;

use super::{high, polynomial, with_high};

const LN_2_HEAD: f64 = f64::from_bits(0x3FE6_2E42_FEE0_0000);
const LN_2_TAIL: f64 = f64::from_bits(0x3DEA_39EF_3579_3C76);
const LOG10_2_HEAD: f64 = f64::from_bits(0x3FD3_4413_509F_6000);
const LOG10_2_TAIL: f64 = f64::from_bits(0x3D59_FEF3_11F1_2B36);
const SERIES: [u64; 7] = [
    0x3FE5_5555_5555_5593,
    0x3FD9_9999_9997_FA04,
    0x3FD2_4924_9422_9359,
    0x3FCC_71C5_1D8E_78AF,
    0x3FC7_4664_96CB_03DE,
    0x3FC3_9A09_D078_C69F,
    0x3FC2_F112_DF3E_5244,
];
const FRACTION: i32 = 0xF_FFFF;

/// The exponent of a positive, finite number, and the number scaled to lie from 1 to 2.
fn decompose(x: f64) -> Option<(i32, f64)> {
    let (half, exponent) = libm::frexp(x);
    (x > 0.0 && x.is_finite()).then_some((exponent - 1, 2.0 * half))
}

pub fn log(x: f64) -> f64 {
    let Some((k, scaled)) = decompose(x) else { return libm::log(x) };
    let fraction = high(scaled) & FRACTION;
    let (k, f) =
        if fraction < 0x6_A09C { (f64::from(k), scaled - 1.0) } else { (f64::from(k + 1), 0.5 * scaled - 1.0) };
    let (head, tail) = (k * LN_2_HEAD, k * LN_2_TAIL);
    if (fraction + 2) & FRACTION < 3 {
        return head - ((f * f * (0.5 - 1.0 / 3.0 * f) - tail) - f);
    }
    let [a, b, c, d, e, g, h] = SERIES;
    let s = f / (2.0 + f);
    let (square, fourth) = (s * s, (s * s) * (s * s));
    let series = square * polynomial(fourth, &[a, c, e, h]) + fourth * polynomial(fourth, &[b, d, g]);
    if (0x6_147A..=0x6_B851).contains(&fraction) {
        let half_square = 0.5 * f * f;
        head - ((half_square - (s * (half_square + series) + tail)) - f)
    } else {
        head - ((s * (f - series) - tail) - f)
    }
}

pub fn log10(x: f64) -> f64 {
    let Some((k, scaled)) = decompose(x) else { return libm::log(x) };
    let (k, scaled) = if k < 0 { (f64::from(k + 1), 0.5 * scaled) } else { (f64::from(k), scaled) };
    (k * LOG10_2_TAIL + LOG10_E * log(scaled)) + k * LOG10_2_HEAD
}

pub fn log1p(x: f64) -> f64 {
    let sum = if high(x) < 0x4340_0000 { 1.0 + x } else { x };
    let Some((k, scaled)) = decompose(sum) else { return libm::log(1.0 + x) };
    match high(x) {
        ..0x3C90_0000 => return x,
        0x3C90_0000..0x3E20_0000 => return x - x * x * 0.5,
        _ => {}
    }
    let is_near = if x > 0.0 { high(x) < 0x3FDA_827A } else { high(x) <= 0x3FD2_BEC3 };
    // What rounding the sum lost, as a share of it.
    let lost = match k {
        53.. if sum == x => 0.0,
        1.. => (1.0 - (sum - x)) / sum,
        _ => (x - (sum - 1.0)) / sum,
    };
    let (k, f, is_tiny) = match high(scaled) & FRACTION {
        _ if is_near => (0, x, false),
        fraction @ ..0x6_A09E => (k, scaled - 1.0, fraction == 0),
        fraction => (k + 1, with_high(scaled, fraction | 0x3FE0_0000) - 1.0, fraction > FRACTION - 3),
    };
    let (head, tail) = (f64::from(k) * LN_2_HEAD, if k == 0 { 0.0 } else { f64::from(k) * LN_2_TAIL + lost });
    let half_square = 0.5 * f * f;
    if is_tiny {
        return head - ((half_square * (1.0 - 2.0 / 3.0 * f) - tail) - f);
    }
    let s = f / (2.0 + f);
    head - ((half_square - (s * (half_square + s * s * polynomial(s * s, &SERIES)) + tail)) - f)
}
