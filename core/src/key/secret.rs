//! How a secret, as people paste it, becomes keys. No message here quotes the secret.

use std::fmt;

use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::PAD_INDIFFERENT;
use ed25519_dalek as ed25519;
use p256::ecdsa;
use p256::pkcs8::{DecodePrivateKey, DecodePublicKey};
use zeroize::Zeroizing;

use super::{HmacKey, Key, Pair};
use crate::scheme::{Algorithm, Description, KeyFormat, Variant};
use crate::{Error, Result};

pub(crate) const SECRET_PREFIX: &str = "whsec_";
pub(crate) const PUBLIC_KEY_PREFIX: &str = "whpk_";
pub(crate) const SECRET_KEY_PREFIX: &str = "whsk_";

/// Ordinary words, such as `changeme`, are valid base64.
const MIN_DECODED_BYTES: usize = 16;

/// What an unset variable turns into in JavaScript and Python.
const UNSET: [&[u8]; 3] = [b"undefined", b"null", b"None"];

type Bytes = Zeroizing<Vec<u8>>;

/// A shared secret or a key, as the caller has it.
#[derive(Clone, Copy)]
pub enum Secret<'a> {
    /// As the provider shows it. The scheme says how it is decoded.
    Text(&'a str),
    /// The key itself.
    Raw(&'a [u8]),
}

impl<'a> From<&'a str> for Secret<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for Secret<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a [u8]> for Secret<'a> {
    fn from(key: &'a [u8]) -> Self {
        Self::Raw(key)
    }
}

impl fmt::Debug for Secret<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// A copy of a secret, kept so that a diagnosis can try reading it in other ways.
pub(crate) enum KeptSecret {
    Text(Zeroizing<String>),
    Raw(Bytes),
}

impl KeptSecret {
    pub(crate) fn borrow(&self) -> Secret<'_> {
        match self {
            Self::Text(text) => Secret::Text(text),
            Self::Raw(key) => Secret::Raw(key),
        }
    }
}

impl Secret<'_> {
    pub(crate) fn keep(self) -> KeptSecret {
        match self {
            Self::Text(text) => KeptSecret::Text(trim(text).to_owned().into()),
            Self::Raw(key) => KeptSecret::Raw(key.to_vec().into()),
        }
    }

    /// The key that signs, and a second one where the provider may derive it in two ways.
    pub(crate) fn keys(self, scheme: &Description) -> Result<(Key, Option<Key>)> {
        let (secret, visible) = match self {
            Self::Text(text) => (Self::Text(trim(text)), trim(text).as_bytes()),
            Self::Raw(key) => (self, key.trim_ascii()),
        };
        // HMAC pads a key with NUL bytes, so those at its end add nothing to it.
        let is_filler = |byte: &&u8| **byte == 0 || byte.is_ascii_whitespace();
        let visible =
            &visible[..visible.len() - visible.iter().rev().take_while(is_filler).count()];
        if visible.is_empty() || visible == SECRET_PREFIX.as_bytes() || UNSET.contains(&visible) {
            return Err(Error::secret(
                "it is empty, only NUL bytes, or the text of an unset variable: check that the \
                 environment has it",
            ));
        }
        let is_ed25519 = [PUBLIC_KEY_PREFIX, SECRET_KEY_PREFIX]
            .iter()
            .any(|prefix| visible.starts_with(prefix.as_bytes()));
        let takes_ed25519 =
            scheme.key == KeyFormat::Standard || scheme.algorithm == Algorithm::Ed25519;
        let key = match (secret, scheme.algorithm) {
            (Self::Text(text), _) if is_ed25519 && takes_ed25519 => prefixed_ed25519_key(text)?,
            _ if is_ed25519 => {
                return Err(Error::secret(
                    "a whpk_ or whsk_ key is never a shared secret: pass it as text, to a scheme \
                     that takes Ed25519 keys",
                ));
            }
            (_, Algorithm::Ed25519) => bare_ed25519_key(&secret.decode(scheme.key)?)?,
            (_, Algorithm::EcdsaP256) => p256_key(&secret.without_pem_lines(scheme.key)?)?,
            _ => return secret.hmac_keys(scheme),
        };
        Ok((key, None))
    }

    fn hmac_keys(self, scheme: &Description) -> Result<(Key, Option<Key>)> {
        let hmac = |algorithm, key: &[u8]| Key::Hmac(HmacKey::new(algorithm, key));
        let format = match (scheme.key, self) {
            (KeyFormat::Base64IfPrefixed, Self::Text(text)) if text.starts_with(SECRET_PREFIX) => {
                KeyFormat::Base64
            }
            (format, _) => format,
        };
        let key = self.decode_shared(format)?;
        let preferred = match (format, self) {
            (KeyFormat::Base64OrText, Self::Text(_)) => self.decode_shared(KeyFormat::Base64).ok(),
            (KeyFormat::HtmlText, Self::Text(text)) => unescape_html(text),
            _ => None,
        };
        [Some(&key), preferred.as_ref()].into_iter().flatten().try_for_each(|key| not_zero(key))?;
        let key_as_given = hmac(scheme.algorithm, &key);
        let is_prefixed = matches!(self, Self::Text(text) if text.starts_with(SECRET_PREFIX));
        Ok(match preferred {
            // Polar decodes only whsec_ secrets, though an older one may happen to be base64.
            Some(decoded) if format == KeyFormat::Base64OrText && !is_prefixed => {
                (key_as_given, Some(hmac(scheme.algorithm, &decoded)))
            }
            Some(preferred) => (hmac(scheme.algorithm, &preferred), Some(key_as_given)),
            // Twilio's shared keys may sign with SHA-256; the signature's length tells which.
            None if scheme.variant == Some(Variant::Twilio) => {
                (key_as_given, Some(hmac(Algorithm::HmacSha256, &key)))
            }
            None => (key_as_given, None),
        })
    }

    /// The bytes of a shared secret, which must be long enough where the provider generates them.
    pub(crate) fn decode_shared(self, format: KeyFormat) -> Result<Bytes> {
        let key = self.decode(format)?;
        let is_generated =
            matches!(format, KeyFormat::Hex | KeyFormat::Base64 | KeyFormat::Standard);
        if is_generated && key.len() < MIN_DECODED_BYTES {
            return Err(Error::secret(format!(
                "its key has {} bytes and needs at least {MIN_DECODED_BYTES}: copy the whole secret \
                 from the provider, or generate one",
                key.len()
            )));
        }
        Ok(key)
    }

    fn decode(self, format: KeyFormat) -> Result<Bytes> {
        match (self, format) {
            (Self::Raw(key), _) => Ok(key.to_vec().into()),
            (Self::Text(text), KeyFormat::Hex) => {
                let mut key = Bytes::new(vec![0; text.len() / 2]);
                hex::decode_to_slice(text, &mut key).map_err(|_| undecodable(text, "hex"))?;
                Ok(key)
            }
            (Self::Text(text), KeyFormat::Base64 | KeyFormat::Standard) => {
                let mut prefixes = ["v1,whsec_", SECRET_PREFIX].iter();
                decode_base64(prefixes.find_map(|p| text.strip_prefix(p)).unwrap_or(text))
            }
            (Self::Text(text), _) => Ok(text.as_bytes().to_vec().into()),
        }
    }

    /// Decodes a DER key that may be wrapped as PEM.
    fn without_pem_lines(self, format: KeyFormat) -> Result<Bytes> {
        let Self::Text(text) = self else { return self.decode(format) };
        let mut joined = Zeroizing::new(String::with_capacity(text.len()));
        joined.extend(text.lines().map(str::trim).filter(|line| !line.starts_with("-----")));
        Secret::Text(&joined).decode(format)
    }
}

/// To HMAC such a key is the empty one. It is also what a buffer holds before it is filled.
fn not_zero(key: &[u8]) -> Result<()> {
    if key.iter().all(|byte| *byte == 0) {
        return Err(Error::secret(
            "its key is only NUL bytes, so anyone could sign with it: copy the secret from the \
             provider, or generate one",
        ));
    }
    Ok(())
}

/// Drops surrounding whitespace, and the byte order mark that editors put at the start of a file.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

/// Either alphabet, with or without padding.
pub(crate) fn decode_base64(text: &str) -> Result<Bytes> {
    // Some providers' secrets are random characters, whose last one has bits to spare.
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        PAD_INDIFFERENT.with_decode_allow_trailing_bits(true),
    );
    let standard = Bytes::new(Vec::from_iter(text.bytes().map(|byte| match byte {
        b'-' => b'+',
        b'_' => b'/',
        other => other,
    })));
    let mut key = Bytes::default();
    LENIENT.decode_vec(&standard, &mut key).map_err(|_| undecodable(text, "base64"))?;
    Ok(key)
}

fn undecodable(text: &str, encoding: &str) -> Error {
    let advice = if text.starts_with(['"', '\'', '“', '‘']) {
        "remove the quotes around it"
    } else if text.contains([',', '|', ' ', '\n']) {
        "it has a separator or a space inside; pass several secrets as a list"
    } else {
        "copy it again from the provider, and check that the scheme is the provider's"
    };
    Error::secret(format!("it is not valid {encoding}: {advice}"))
}

/// Undoes the five escapes that WordPress undoes, if the text has any.
fn unescape_html(text: &str) -> Option<Bytes> {
    const ESCAPES: [(&str, &str); 5] =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#039;", "'"), ("&amp;", "&")];
    let mut plain = Zeroizing::new(text.to_owned());
    for (escape, character) in ESCAPES {
        plain = plain.replace(escape, character).into();
    }
    (*plain != text).then(|| plain.as_bytes().to_vec().into())
}

fn prefixed_ed25519_key(text: &str) -> Result<Key> {
    match text.strip_prefix(PUBLIC_KEY_PREFIX) {
        Some(encoded) => Ok(ed25519_public_key(&decode_base64(encoded)?)?.into()),
        None => Ok(ed25519_secret_key(text)?.into()),
    }
}

/// With no prefix to tell them apart, 32 bytes are a public key and 64 a seed and its public key.
fn bare_ed25519_key(bytes: &[u8]) -> Result<Key> {
    match bytes.try_into() {
        Ok(pair) => Ok(ed25519_key_pair(pair)?.into()),
        Err(_) => Ok(ed25519_public_key(bytes)?.into()),
    }
}

pub(crate) fn ed25519_public_key(bytes: &[u8]) -> Result<ed25519::VerifyingKey> {
    // Anyone can forge signatures under a weak key, such as one of all zeros.
    (ed25519::VerifyingKey::try_from(bytes).ok().filter(|key| !key.is_weak())).ok_or_else(|| {
        Error::secret("it is not a usable Ed25519 public key of 32 bytes: copy it again")
    })
}

/// Reads a `whsk_` key in either layout.
pub(crate) fn ed25519_secret_key(text: &str) -> Result<ed25519::SigningKey> {
    let encoded = (text.strip_prefix(SECRET_KEY_PREFIX))
        .ok_or_else(|| Error::secret("a secret key starts with whsk_"))?;
    let bytes = decode_base64(encoded)?;
    if let Ok(seed) = bytes.as_slice().try_into() {
        return not_zero(&bytes).map(|()| ed25519::SigningKey::from_bytes(seed));
    }
    ed25519_key_pair(bytes.as_slice().try_into().map_err(|_| {
        Error::secret("a whsk_ key holds a seed of 32 bytes, or the seed and then its public key")
    })?)
}

fn ed25519_key_pair(bytes: &[u8; 64]) -> Result<ed25519::SigningKey> {
    not_zero(&bytes[..ed25519::SECRET_KEY_LENGTH])?;
    ed25519::SigningKey::from_keypair_bytes(bytes)
        .map_err(|_| Error::secret("its second half is not the public key of its first"))
}

impl From<ed25519::VerifyingKey> for Key {
    fn from(public: ed25519::VerifyingKey) -> Self {
        Self::Ed25519(Box::new(Pair { public, private: None }))
    }
}

impl From<ed25519::SigningKey> for Key {
    fn from(private: ed25519::SigningKey) -> Self {
        Self::Ed25519(Box::new(Pair { public: private.verifying_key(), private: Some(private) }))
    }
}

fn p256_key(der: &[u8]) -> Result<Key> {
    let pair = if let Ok(public) = ecdsa::VerifyingKey::from_public_key_der(der) {
        Pair { public, private: None }
    } else if let Ok(private) = ecdsa::SigningKey::from_pkcs8_der(der) {
        Pair { public: *private.verifying_key(), private: Some(private) }
    } else {
        return Err(Error::secret(
            "it is neither a P-256 public key (SubjectPublicKeyInfo) nor a private one (PKCS #8)",
        ));
    };
    Ok(Key::P256(Box::new(pair)))
}
