//! CRC-32 as in zlib and Ethernet.

/// Chips go four bits at a time, for a table of 64 bytes; hosts go eight.
const BITS: u32 = if cfg!(feature = "simd") { 8 } else { 4 };

const TABLE: [u32; 1 << BITS] = {
    let mut table = [0; 1 << BITS];
    let mut index = 0;
    while index < table.len() {
        let (mut remainder, mut bit) = (index as u32, 0);
        while bit < BITS {
            remainder = (remainder >> 1) ^ ((remainder & 1) * 0xEDB8_8320);
            bit += 1;
        }
        table[index] = remainder;
        index += 1;
    }
    table
};

/// The checksum of what `crc` covered and then the little-endian bytes of `word`. That of nothing is 0.
#[inline]
pub(crate) fn extend(crc: u32, word: u32) -> u32 {
    !(0..32 / BITS).fold(!crc ^ word, |crc, _| (crc >> BITS) ^ TABLE[crc as usize % TABLE.len()])
}

#[test]
fn matches_zlib() {
    let words = [*b"1234", *b"5678"].map(u32::from_le_bytes);
    assert_eq!(words.into_iter().fold(0, extend), 0x9AE0_DAAF);
}
