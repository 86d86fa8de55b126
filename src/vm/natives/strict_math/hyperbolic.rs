//! The hyperbolic functions.

use libm::{exp, expm1};

use super::high;

/// The high words of 1, of 22, and of the logarithm of the largest double.
const ONE: i32 = 0x3FF0_0000;
const LARGE: i32 = 0x4036_0000;
const HUGE: i32 = 0x4086_2E42;

/// Half of e^|x|, which is both functions where e^-|x| no longer counts.
fn half_exponential(x: f64) -> f64 {
    if high(x) < HUGE {
        return 0.5 * exp(x.abs());
    }
    let root = exp(0.5 * x.abs());
    0.5 * root * root
}

pub fn sinh(x: f64) -> f64 {
    let size = match (high(x), expm1(x.abs())) {
        (..0x3E30_0000, _) => x,
        (..ONE, t) => 0.5 * (2.0 * t - t * t / (t + 1.0)),
        (..LARGE, t) => 0.5 * (t + t / (t + 1.0)),
        _ => half_exponential(x),
    };
    size.copysign(x)
}

pub fn cosh(x: f64) -> f64 {
    if high(x) < 0x3FD6_2E43 {
        let t = expm1(x.abs());
        1.0 + t * t / (2.0 * (1.0 + t))
    } else if high(x) < LARGE {
        let t = exp(x.abs());
        0.5 * t + 0.5 / t
    } else {
        half_exponential(x)
    }
}

pub fn tanh(x: f64) -> f64 {
    let size = if high(x) < 0x3C80_0000 || x.is_nan() {
        x
    } else if high(x) < ONE {
        let t = expm1(-2.0 * x.abs());
        -t / (t + 2.0)
    } else if high(x) < LARGE {
        1.0 - 2.0 / (expm1(2.0 * x.abs()) + 2.0)
    } else {
        1.0
    };
    size.copysign(x)
}
