//! Finds the end of an array or object, 64 bytes at a time.
//!
//! Stripe names an event after its whole `data`, so this is where reading a topic spends its time.
//! Each kind of byte that matters becomes a mask, with one bit for each byte of the block.

use wide::u8x16;

const BLOCK: usize = 64;
const EVEN_BITS: u64 = 0x5555_5555_5555_5555;

/// The length of the array or object that `text` starts with.
pub(super) fn skip_container(text: &[u8]) -> Option<usize> {
    let mut scan = Scan::default();
    let (blocks, tail) = text.as_chunks::<BLOCK>();
    for (index, block) in blocks.iter().enumerate() {
        if let Some(end) = scan.end_in(block) {
            return Some(index * BLOCK + end);
        }
    }
    let mut padded = [b' '; BLOCK];
    padded[..tail.len()].copy_from_slice(tail);
    Some(blocks.len() * BLOCK + scan.end_in(&padded)?)
}

/// What one block passes on to the next.
#[derive(Default)]
struct Scan {
    depth: usize,
    /// All ones while inside a string.
    in_string: u64,
    /// Whether the next block's first byte follows an escaping backslash.
    is_escaping: bool,
}

impl Scan {
    /// The position after the container's last byte, if that is in this block.
    #[inline(always)]
    fn end_in(&mut self, block: &[u8; BLOCK]) -> Option<usize> {
        let quotes = mask(block, 0, b'"') & !self.escaped(mask(block, 0, b'\\'));
        let strings = running_parity(quotes) ^ self.in_string;
        self.in_string = 0_u64.wrapping_sub(strings >> 63);
        // A bracket differs from its brace only in the bit 0x20.
        let opening = mask(block, 0x20, b'{') & !strings;
        let closing = mask(block, 0x20, b'}') & !strings;

        let mut marks = opening | closing;
        while marks != 0 {
            let position = marks.trailing_zeros();
            self.depth = self.depth + 2 * usize::from(opening >> position & 1 == 1) - 1;
            if self.depth == 0 {
                return Some(position as usize + 1);
            }
            marks &= marks - 1;
        }
        None
    }

    /// The bytes that a backslash escapes: every second one after a run of them starts.
    #[inline(always)]
    fn escaped(&mut self, backslashes: u64) -> u64 {
        let first = u64::from(self.is_escaping);
        if backslashes | first == 0 {
            return 0;
        }
        let backslashes = backslashes & !first;
        let following = backslashes << 1 | first;
        let odd_starts = backslashes & !EVEN_BITS & !following;
        // The carry clears each run that starts on an odd bit, and leaves the others.
        let even_runs;
        (even_runs, self.is_escaping) = odd_starts.overflowing_add(backslashes);
        (EVEN_BITS ^ even_runs << 1) & following
    }
}

/// The bytes that equal `byte` once the bits of `ignored` are set.
#[inline(always)]
fn mask(block: &[u8; BLOCK], ignored: u8, byte: u8) -> u64 {
    block.as_chunks::<16>().0.iter().rev().fold(0, |mask, lanes| {
        let equal = (u8x16::from_array(*lanes) | u8x16::splat(ignored)).simd_eq(u8x16::splat(byte));
        mask << 16 | u64::from(equal.to_bitmask())
    })
}

/// Sets each bit that has an odd number of set bits at or below it.
#[inline(always)]
fn running_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

#[cfg(test)]
mod tests {
    use super::skip_container;

    #[test]
    fn a_run_of_backslashes_can_start_and_end_anywhere_in_a_block() {
        for (before, run) in (0..130).flat_map(|before| (0..130).map(move |run| (before, run))) {
            // After an odd run the first quote is escaped, and the string goes on.
            let rest = if run % 2 == 1 { r#""]}"]"# } else { r#""]"# };
            let array = format!(r#"["{}{}{rest}"#, "}".repeat(before), "\\".repeat(run));
            let text = format!(r#"{array},"]""#);
            assert_eq!(skip_container(text.as_bytes()), Some(array.len()), "{text}");
            assert_eq!(skip_container(&array.as_bytes()[..array.len() - 1]), None, "{text}");
        }
    }
}
