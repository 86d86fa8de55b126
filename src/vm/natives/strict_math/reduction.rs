//! An angle as a number of quarter turns and a rest of at most π/4, which is a head and a much smaller tail.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use libm::scalbn;

use super::{high, with_high};

/// π/2 in three parts of 33 bits, each with what is left after it.
const PARTS: [[u64; 2]; 3] = [
    [0x3FF9_21FB_5440_0000, 0x3DD0_B461_1A62_6331],
    [0x3DD0_B461_1A60_0000, 0x3BA3_198A_2E03_7073],
    [0x3BA3_198A_2E00_0000, 0x397B_839A_2520_49C1],
];

/// Large angles are reduced in digits of 24 bits.
const BASE: f64 = 16_777_216.0;
const HALF_PI_DIGITS: [u64; 5] =
    [0x3FF9_21FB_4000_0000, 0x3E74_442D_0000_0000, 0x3CF8_4698_8000_0000, 0x3B78_CC51_6000_0000, 0x39F0_1B83_8000_0000];
const TWO_OVER_PI_DIGITS: [u32; 66] = [
    0xA2F983, 0x6E4E44, 0x1529FC, 0x2757D1, 0xF534DD, 0xC0DB62, 0x95993C, 0x439041, 0xFE5163, 0xABDEBB, 0xC561B7,
    0x246E3A, 0x424DD2, 0xE00649, 0x2EEA09, 0xD1921C, 0xFE1DEB, 0x1CB129, 0xA73EE8, 0x8235F5, 0x2EBB44, 0x84E99C,
    0x7026B4, 0x5F7E41, 0x3991D6, 0x398353, 0x39F49C, 0x845F8B, 0xBDF928, 0x3B1FF8, 0x97FFDE, 0x05980F, 0xEF2F11,
    0x8B5A0A, 0x6D1F6D, 0x367ECF, 0x27CB09, 0xB74F46, 0x3F669E, 0x5FEA2D, 0x7527BA, 0xC7EBE5, 0xF17B3D, 0x0739F7,
    0x8A5292, 0xEA6BFB, 0x5FB11F, 0x8D5D08, 0x560330, 0x46FC7B, 0x6BABF0, 0xCFBC20, 0x9AF436, 0x1DA9E3, 0x91615E,
    0xE61B08, 0x659985, 0x5F14A0, 0x68408D, 0xFFD880, 0x4D7327, 0x310606, 0x1556CA, 0x73A8C9, 0x60E27B, 0xC08C6B,
];
/// How many digits of the product are worked out at first, after the leading one.
const DIGITS: usize = 4;

/// Reduces a finite angle of more than π/4.
pub fn reduce(x: f64) -> (i32, f64, f64) {
    let (quarters, head, tail) = if high(x) <= 0x4139_21FB { moderate(x.abs()) } else { large(x.abs()) };
    if x < 0.0 { (-quarters, -head, -tail) } else { (quarters, head, tail) }
}

/// Takes off more parts of π/2 for as long as most bits cancel.
fn moderate(x: f64) -> (i32, f64, f64) {
    let parts = PARTS.map(|part| part.map(f64::from_bits));
    if high(x) < 0x4002_D97C {
        let (rest, left) = match high(x) == high(FRAC_PI_2) {
            true => (x - parts[0][0] - parts[1][0], parts[1][1]),
            false => (x - parts[0][0], parts[0][1]),
        };
        return (1, rest - left, (rest - (rest - left)) - left);
    }
    let quarters = (x * FRAC_2_PI + 0.5) as i32;
    let count = f64::from(quarters);
    let (mut rest, mut left) = (x - count * parts[0][0], count * parts[0][1]);
    if quarters >= 32 || high(x) == high(count * FRAC_PI_2) {
        for ([part, after], good_bits) in [(parts[1], 16), (parts[2], 49)] {
            if (high(x) >> 20) - (high(rest - left) >> 20) <= good_bits {
                break;
            }
            let next = rest - count * part;
            (rest, left) = (next, count * after - ((rest - next) - count * part));
        }
    }
    (quarters, rest - left, (rest - (rest - left)) - left)
}

/// Multiplies by just those digits of 2/π that decide the fraction, and by more while that comes out as 0.
fn large(x: f64) -> (i32, f64, f64) {
    let exponent = (high(x) >> 20) - 1046;
    let mut rest = with_high(x, high(x) - (exponent << 20));
    let factor = [(); 3].map(|()| {
        let digit = rest.trunc();
        rest = (rest - digit) * BASE;
        digit
    });
    let skipped = ((exponent - 3) / 24).max(0) as usize;
    let scale = exponent - 24 * (skipped as i32 + 1);
    let product = |place: usize| -> f64 {
        let digit = |index: usize| (skipped + place).checked_sub(index).map_or(0, |at| TWO_OVER_PI_DIGITS[at]);
        (0..).zip(factor).map(|(index, own)| own * f64::from(digit(index))).sum()
    };

    let mut count = DIGITS;
    let (quarters, is_over, mut digits, lead) = loop {
        let (quarters, is_over, digits, lead) = split(product, count, scale);
        if lead != 0.0 || digits[DIGITS..].iter().any(|&digit| digit != 0) {
            break (quarters, is_over, digits, lead);
        }
        count += 1 + digits[..DIGITS].iter().rev().take_while(|&&digit| digit == 0).count();
    };

    let mut unit = scale - 24 * count as i32;
    let lead = scalbn(lead, -scale);
    digits.extend([(lead % BASE) as i32, (lead / BASE) as i32]);
    while digits.pop_if(|digit| *digit == 0).is_some() {}
    let mut fraction = Vec::new();
    for digit in digits {
        fraction.insert(0, scalbn(digit.into(), unit));
        unit += 24;
    }
    let term = |place: usize| -> f64 {
        HALF_PI_DIGITS.iter().zip(fraction[..=place].iter().rev()).map(|(&pi, own)| f64::from_bits(pi) * own).sum()
    };
    let terms: Vec<f64> = (0..fraction.len()).map(term).collect();
    let head: f64 = terms.iter().rev().sum();
    let tail = terms[1..].iter().fold(terms[0] - head, |tail, term| tail + term);
    if is_over { (quarters, -head, -tail) } else { (quarters, head, tail) }
}

/// Rounds the product to whole quarters. Gives those, whether that was upward, and the distance: its `count` low
/// digits, the least first, and what is above them.
fn split(product: impl Fn(usize) -> f64, count: usize, scale: i32) -> (i32, bool, Vec<i32>, f64) {
    let (mut digits, mut lead) = (Vec::new(), product(count));
    for place in (0..count).rev() {
        digits.push((lead % BASE) as i32);
        lead = product(place) + (lead / BASE).trunc();
    }
    lead = scalbn(lead, scale) % 8.0;
    let (mut quarters, mut lead) = (lead as i32, lead.fract());
    // With a positive scale, the top digit has whole quarters too.
    let top_bits = 24 - scale.max(0);
    quarters += digits[count - 1] >> top_bits;
    digits[count - 1] &= (1 << top_bits) - 1;
    let is_over = if scale < 0 { lead >= 0.5 } else { digits[count - 1] >> (top_bits - 1) != 0 };
    if is_over {
        let mut borrow = 0;
        for digit in &mut digits {
            (*digit, borrow) = ((-*digit - borrow) & 0xFF_FFFF, i32::from(*digit + borrow != 0));
        }
        digits[count - 1] &= (1 << top_bits) - 1;
        quarters += 1;
        if scale < 0 {
            lead = 1.0 - lead - scalbn(borrow.into(), scale);
        }
    }
    (quarters, is_over, digits, lead)
}
