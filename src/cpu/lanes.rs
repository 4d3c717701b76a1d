//! Numbers side by side, one to a path. The tracer is written once against these traits: plain
//! `f32` and `u32` are the case of one lane, and `simd.rs` has the wider ones.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shr, Sub};

/// No vector has more lanes.
pub(super) const MOST_LANES: usize = 16;

/// Lets an operand be a vector, or one number for all lanes.
pub(super) trait Spread<T> {
    /// `self` gives only the type.
    fn spread(self, value: T) -> Self;
}

pub(super) trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    /// One bit to a lane.
    fn bits(self) -> u32;

    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }

    #[inline(always)]
    fn count(self) -> usize {
        self.bits().count_ones() as usize
    }
}

pub(super) trait Vector: Copy + Spread<Self> {
    const LANES: usize;
    type Item: Copy;
    type Mask: Mask;
    /// Proof that the processor has the instructions.
    type Token: Copy;

    fn token(self) -> Self::Token;
    fn splat(token: Self::Token, value: Self::Item) -> Self;
    fn from_fn(token: Self::Token, value_of_lane: impl FnMut(usize) -> Self::Item) -> Self;
    /// From the start of `items`.
    fn load(token: Self::Token, items: &[Self::Item]) -> Self;
    fn store(self, items: &mut [Self::Item]);
    fn lane(&self, index: usize) -> Self::Item;
    fn select(mask: Self::Mask, if_set: Self, otherwise: Self) -> Self;
    /// The chosen lanes, moved to the front.
    fn packed(self, chosen: Self::Mask) -> Self;
}

pub(super) trait Floats:
    Vector<Item = f32>
    + Spread<f32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
    + Neg<Output = Self>
{
    type Words: Words<Mask = Self::Mask, Token = Self::Token>;
    /// For testing one ray against a node's boxes, of which there are eight.
    type Boxes: Floats<Token = Self::Token>;

    /// `self * factor + addend`, rounded once.
    fn fused(self, factor: Self, addend: Self) -> Self;
    fn magnitude(self) -> Self;
    fn is_less(self, other: Self) -> Self::Mask;
    fn is_less_or_equal(self, other: Self) -> Self::Mask;
    fn bits(self) -> Self::Words;
    fn with_bits(bits: Self::Words) -> Self;
    /// The words must be below 2^31.
    fn from_whole(numbers: Self::Words) -> Self;
    /// Each lane's row of `table`, as four vectors.
    fn gather(table: &[[f32; 4]], rows: Self::Words) -> [Self; 4];

    #[inline(always)]
    fn below<T>(self, other: T) -> Self::Mask
    where
        Self: Spread<T>,
    {
        self.is_less(self.spread(other))
    }

    #[inline(always)]
    fn above<T>(self, other: T) -> Self::Mask
    where
        Self: Spread<T>,
    {
        self.spread(other).is_less(self)
    }

    #[inline(always)]
    fn at_least<T>(self, other: T) -> Self::Mask
    where
        Self: Spread<T>,
    {
        self.spread(other).is_less_or_equal(self)
    }
}

/// The named arithmetic wraps.
pub(super) trait Words:
    Vector<Item = u32>
    + Spread<u32>
    + Add<Output = Self>
    + BitAnd<Output = Self>
    + BitAnd<u32, Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shr<Output = Self>
    + Shr<u32, Output = Self>
{
    fn plus(self, addend: u32) -> Self;
    fn times(self, factor: u32) -> Self;
    fn subtracted_from(self, minuend: u32) -> Self;
    fn is_same(self, other: Self) -> Self::Mask;
    fn signed_min(self, other: Self) -> Self;
    fn signed_max(self, other: Self) -> Self;
    fn is_signed_greater(self, other: Self) -> Self::Mask;
    /// The least of all lanes.
    fn least(self) -> u32;

    #[inline(always)]
    fn equals<T>(self, other: T) -> Self::Mask
    where
        Self: Spread<T>,
    {
        self.is_same(self.spread(other))
    }
}

#[inline(always)]
pub(super) fn choose<V: Vector + Spread<T>, T>(mask: V::Mask, if_set: V, otherwise: T) -> V {
    V::select(mask, if_set, if_set.spread(otherwise))
}

/// `first`, `first + 1`, and so on.
#[inline(always)]
pub(super) fn counting<W: Words>(token: W::Token, first: usize) -> W {
    W::from_fn(token, |lane| lane as u32).plus(first as u32)
}

/// Of the lanes numbered from `first`, those before `end`.
#[inline(always)]
pub(super) fn lanes_before<W: Words>(token: W::Token, first: usize, end: usize) -> W::Mask {
    W::splat(token, end as u32).is_signed_greater(counting(token, first))
}

/// Implements a trait with methods that are always inlined, and so take their caller's instruction set.
macro_rules! inlined {
    ($(fn $name:ident $parameters:tt $(-> $result:ty)? $body:block)*) => {
        $(#[inline(always)] fn $name $parameters $(-> $result)? $body)*
    };
}
pub(super) use inlined;

impl<T: Vector> Spread<T> for T {
    inlined! { fn spread(self, value: T) -> T { value } }
}

impl Mask for bool {
    inlined! { fn bits(self) -> u32 { self.into() } }
}

macro_rules! one_lane {
    ($($number:ty),*) => {$(
        impl Vector for $number {
            const LANES: usize = 1;
            type Item = Self;
            type Mask = bool;
            type Token = ();
            inlined! {
                fn token(self) {}
                fn splat((): (), value: Self) -> Self { value }
                fn from_fn((): (), mut value_of_lane: impl FnMut(usize) -> Self) -> Self { value_of_lane(0) }
                fn load((): (), items: &[Self]) -> Self { items[0] }
                fn store(self, items: &mut [Self]) { items[0] = self; }
                fn lane(&self, _: usize) -> Self { *self }
                fn select(mask: bool, if_set: Self, otherwise: Self) -> Self { if mask { if_set } else { otherwise } }
                fn packed(self, _: bool) -> Self { self }
            }
        }
    )*};
}

one_lane!(f32, u32);

impl Floats for f32 {
    type Words = u32;
    type Boxes = Self;
    inlined! {
        fn fused(self, factor: Self, addend: Self) -> Self { self.mul_add(factor, addend) }
        fn magnitude(self) -> Self { self.abs() }
        fn is_less(self, other: Self) -> bool { self < other }
        fn is_less_or_equal(self, other: Self) -> bool { self <= other }
        fn bits(self) -> u32 { self.to_bits() }
        fn with_bits(bits: u32) -> Self { Self::from_bits(bits) }
        fn from_whole(numbers: u32) -> Self { numbers as f32 }
        fn gather(table: &[[f32; 4]], rows: u32) -> [Self; 4] { table[rows as usize] }
    }
}

impl Words for u32 {
    inlined! {
        fn plus(self, addend: u32) -> Self { self.wrapping_add(addend) }
        fn times(self, factor: u32) -> Self { self.wrapping_mul(factor) }
        fn subtracted_from(self, minuend: u32) -> Self { minuend.wrapping_sub(self) }
        fn is_same(self, other: Self) -> bool { self == other }
        fn signed_min(self, other: Self) -> Self { (self as i32).min(other as i32) as u32 }
        fn signed_max(self, other: Self) -> Self { (self as i32).max(other as i32) as u32 }
        fn is_signed_greater(self, other: Self) -> bool { self as i32 > other as i32 }
        fn least(self) -> u32 { self }
    }
}
