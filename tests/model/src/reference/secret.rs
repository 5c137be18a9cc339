//! The HMAC keys that a secret's text stands for.

use hookstamp::scheme::KeyFormat;

pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c == '\u{feff}' || c.is_whitespace())
}

/// The key that signs and then any other that verifies, or none if the secret is refused.
pub fn hmac_keys(format: KeyFormat, text: &str) -> Vec<Vec<u8>> {
    let text = trim(text);
    let unpadded = text.trim_end_matches(|c: char| c == '\0' || c.is_ascii_whitespace());
    if ["", "whsec_", "undefined", "null", "None"].contains(&unpadded)
        || text.starts_with("whpk_")
        || text.starts_with("whsk_")
    {
        return Vec::new();
    }
    let is_long_enough = |key: &Vec<u8>| key.len() >= 16;
    let unprefixed = text.strip_prefix("v1,whsec_").or(text.strip_prefix("whsec_")).unwrap_or(text);
    let (decoded, plain) = (base64(unprefixed).filter(is_long_enough), Some(text.into()));
    let keys = match format {
        KeyFormat::Hex => [hex(text.as_bytes()).filter(is_long_enough), None],
        KeyFormat::Base64 | KeyFormat::Standard => [decoded, None],
        KeyFormat::Base64IfPrefixed if text.starts_with("whsec_") => [decoded, None],
        KeyFormat::Text | KeyFormat::Base64IfPrefixed => [plain, None],
        KeyFormat::Base64OrText if text.starts_with("whsec_") => [decoded, plain],
        KeyFormat::Base64OrText => [plain, decoded],
        KeyFormat::HtmlText => [Some(unescape_html(text).into()), plain],
    };
    let keys: Vec<Vec<u8>> = keys.into_iter().flatten().collect();
    if keys.iter().any(|key| key.iter().all(|byte| *byte == 0)) { Vec::new() } else { keys }
}

/// Either alphabet, with as much of the padding as was kept.
pub fn base64(text: &str) -> Option<Vec<u8>> {
    const ALPHABET: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let digits = text.trim_end_matches('=').replace('-', "+").replace('_', "/");
    if digits.len() % 4 == 1 || text.len() > digits.len().next_multiple_of(4) {
        return None;
    }
    let mut bits = Vec::new();
    for digit in digits.chars() {
        let value = ALPHABET.find(digit)? as u8;
        bits.extend((0..6).rev().map(|place| value >> place & 1));
    }
    let (bytes, _) = bits.as_chunks::<8>();
    Some(bytes.iter().map(|bits| bits.iter().fold(0, |byte, bit| byte << 1 | bit)).collect())
}

/// Pairs of digits in either case, with no `0x`.
pub(super) fn hex(text: &[u8]) -> Option<Vec<u8>> {
    let digit = |byte: Option<&u8>| char::from(*byte?).to_digit(16);
    text.chunks(2)
        .map(|pair| Some((digit(pair.first())? * 16 + digit(pair.get(1))?) as u8))
        .collect()
}

/// In one pass, so that `&amp;lt;` is `&lt;`.
fn unescape_html(text: &str) -> String {
    let escapes = [("amp;", "&"), ("lt;", "<"), ("gt;", ">"), ("quot;", "\""), ("#039;", "'")];
    let mut parts = text.split('&');
    let mut plain = parts.next().unwrap().to_owned();
    for part in parts {
        let known = escapes.iter().find(|(escape, _)| part.starts_with(escape));
        let (escape, character) = known.unwrap_or(&("", "&"));
        plain.extend([character, &part[escape.len()..]]);
    }
    plain
}
