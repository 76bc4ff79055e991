//! Pairing codes, and the digests that are stored in place of every credential.

use ring::digest::{SHA256, digest as sha};
use tabreins_link::{random_id, same_token};
use tabreins_protocol::outcome::Base64;

/// Crockford's base 32, which has no letter that is mistaken for a digit.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// Credentials are random, so a slow hash would add nothing.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    Base64::encode(sha(&SHA256, bytes.as_ref())).0
}

pub fn matches(given: &str, stored_digest: &str) -> bool {
    same_token(&digest(given), stored_digest)
}

/// Fifty random bits, as `7K2QD-M9X4T`.
pub fn new_code() -> String {
    let random = sha(&SHA256, random_id().as_bytes());
    let letters: String = random.as_ref()[..10].iter().map(|byte| ALPHABET[usize::from(byte % 32)] as char).collect();
    format!("{}-{}", &letters[..5], &letters[5..])
}

/// A code as it is compared, whatever its case, spacing and look-alike letters.
pub fn plain_code(typed: &str) -> String {
    let letters: String = typed.chars().filter(|letter| letter.is_alphanumeric()).collect();
    letters.to_ascii_uppercase().replace('O', "0").replace(['I', 'L'], "1")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_the_same_however_it_was_typed() {
        assert_eq!(plain_code(" 7k2qd – mOx4l\r\n"), plain_code("7K2QD-M0X41"));
        let code = new_code();
        assert_eq!(plain_code(&code), code.replace('-', ""));
    }
}
