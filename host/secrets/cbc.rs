//! The form `ivhex:cipherhex` of existing configurations: AES-256-CBC, as Node.js wrote it.
//!
//! `createCipheriv` used the derived key and the printed IV. The older `createCipher` stretched the
//! key with MD5 and ignored the printed IV. The two look alike, so both are tried.

use aes::Aes256;
use aes::cipher::block_padding::Pkcs7;
use aes::cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyIvInit};
use md5::{Digest, Md5};

use super::{Failure, Key};

pub const SALT: &[u8] = b"salt";

type Iv = [u8; 16];

pub fn seal(text: &str, iv: Iv, key: &Key) -> String {
    let ciphertext = cbc::Encryptor::<Aes256>::new(key.into(), &iv.into()).encrypt_padded_vec::<Pkcs7>(text.as_bytes());
    format!("{}:{}", hex::encode(iv), hex::encode(ciphertext))
}

pub fn open(stored: &str, derive: impl FnOnce(&[u8]) -> Key) -> Result<String, Failure> {
    let (iv, ciphertext) = parse(stored).ok_or(Failure::Malformed)?;
    let key = derive(SALT);
    let (legacy_key, legacy_iv) = stretch(&key);
    match (decrypt(&ciphertext, &key, &iv), decrypt(&ciphertext, &legacy_key, &legacy_iv)) {
        (Some(_), Some(_)) => Err(Failure::Ambiguous),
        (first, second) => first.or(second).ok_or(Failure::WrongKey),
    }
}

fn parse(stored: &str) -> Option<(Iv, Vec<u8>)> {
    let (iv, ciphertext) = stored.split_once(':')?;
    let ciphertext = hex::decode(ciphertext).ok().filter(|bytes| !bytes.is_empty() && bytes.len() % 16 == 0)?;
    Some((hex::decode(iv).ok()?.try_into().ok()?, ciphertext))
}

/// Nothing authenticates this form. Padding alone would pass one wrong key in 255; with the checks
/// for UTF-8 and control characters, it is at most one in 43 million.
fn decrypt(ciphertext: &[u8], key: &Key, iv: &Iv) -> Option<String> {
    let plain = cbc::Decryptor::<Aes256>::new(key.into(), iv.into()).decrypt_padded_vec::<Pkcs7>(ciphertext).ok()?;
    String::from_utf8(plain).ok().filter(|text| !text.contains(char::is_control))
}

/// OpenSSL's `EVP_BytesToKey`, with no salt and one round.
fn stretch(key: &Key) -> (Key, Iv) {
    let next = |previous: &[u8]| -> Iv { Md5::new().chain_update(previous).chain_update(key).finalize().into() };
    let first = next(&[]);
    let second = next(&first);
    let mut stretched = [0; 32];
    stretched[..16].copy_from_slice(&first);
    stretched[16..].copy_from_slice(&second);
    (stretched, next(&second))
}
