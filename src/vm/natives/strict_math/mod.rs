//! The `StrictMath` methods that are native in JDK 17. Their results must be those of fdlibm 5.3, bit for bit.
//!
//! `libm` gives those for some. The rest are here, where the order of the operations decides the last bit. They follow
//! fdlibm's algorithms, which come with this notice:
//!
//! > Copyright (C) 1993 by Sun Microsystems, Inc. All rights reserved. Developed at SunSoft, a Sun Microsystems, Inc.
//! > business. Permission to use, copy, modify, and distribute this software is freely granted, provided that this
//! > notice is preserved.

mod circular;
mod hyperbolic;
mod logarithm;
mod reduction;

use crate::vm::runtime::{Env, NativeClass, native};

macro_rules! unary {
    ($name:literal, $function:path) => {
        native!($name, |_: &mut Env, x: f64| Ok($function(x)))
    };
}

pub const NATIVES: &[NativeClass] = &[NativeClass(
    "java/lang/StrictMath",
    &[
        unary!("sin", circular::sin),
        unary!("cos", circular::cos),
        unary!("tan", circular::tan),
        unary!("asin", libm::asin),
        unary!("acos", libm::acos),
        unary!("atan", libm::atan),
        unary!("sinh", hyperbolic::sinh),
        unary!("cosh", hyperbolic::cosh),
        unary!("tanh", hyperbolic::tanh),
        unary!("expm1", libm::expm1),
        unary!("log", logarithm::log),
        unary!("log10", logarithm::log10),
        unary!("log1p", logarithm::log1p),
        native!("atan2", |_: &mut Env, y, x| Ok(circular::atan2(y, x))),
        native!("IEEEremainder", |_: &mut Env, x, y| Ok(libm::remainder(x, y))),
    ],
)];

/// The exponent and the first 20 bits of the fraction, by which the algorithms tell their ranges apart.
fn high(x: f64) -> i32 {
    (x.abs().to_bits() >> 32) as i32
}

/// `x` with other bits in its upper half.
fn with_high(x: f64, high: i32) -> f64 {
    f64::from_bits((high as u64) << 32 | x.to_bits() & 0xFFFF_FFFF)
}

/// The polynomial whose coefficients have these bits, the constant first, by Horner's rule.
#[inline]
fn polynomial(x: f64, coefficients: &[u64]) -> f64 {
    coefficients.iter().rev().map(|&bits| f64::from_bits(bits)).reduce(|sum, next| next + x * sum).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logarithm_has_fdlibms_last_bit_where_libms_differs() {
        assert_eq!(logarithm::log(0.6516507110157841), -0.42824657990528364);
    }

    #[test]
    fn an_angle_of_any_size_is_reduced_to_within_a_last_bit() {
        for x in (0..1024).map(|exponent| libm::scalbn(1.2345678912345, exponent)) {
            assert!(circular::sin(x).to_bits().abs_diff(libm::sin(x).to_bits()) <= 1, "{x}");
            assert!(circular::cos(x).to_bits().abs_diff(libm::cos(x).to_bits()) <= 1, "{x}");
        }
    }
}
