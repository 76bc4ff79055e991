//! One-time codes. The seed never leaves this process: the browser is given only the current code.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use totp_rs::Totp;
use url::Url;

/// The shortest that services hand out is 80 bits.
const LEAST_SEED_BYTES: usize = 10;
const FORMS: &str =
    "Give the Base32 key that the site shows beside its QR code, or that code's otpauth://totp/ address.";

/// A seed in the one form in which it is stored. No error quotes what was written.
pub fn seed_from(written: &str) -> Result<String> {
    let written = written.trim();
    let mut settings = vec![("secret".to_owned(), written.to_owned())];
    if let Ok(url) = Url::parse(written) {
        let is_totp = url.scheme() == "otpauth" && url.host_str().is_some_and(|it| it.eq_ignore_ascii_case("totp"));
        ensure!(is_totp, "that address is not for time-based codes. {FORMS}");
        settings = url.query_pairs().map(|(name, value)| (name.to_lowercase(), value.into_owned())).collect();
    }
    settings.retain(|(name, _)| ["secret", "algorithm", "digits", "period"].contains(&name.as_str()));
    let tidy = |value: &str| value.replace(|it: char| it.is_whitespace() || "-=".contains(it), "").to_uppercase();
    let seed = Url::parse_with_params("otpauth://totp/seed", settings.iter().map(|(name, it)| (name, tidy(it))))?;
    generator(seed.as_str()).map(|_| seed.into())
}

fn generator(seed: &str) -> Result<Totp> {
    let is_sound = |totp: &Totp| {
        totp.secret().as_bytes().len() >= LEAST_SEED_BYTES && (6..=8).contains(&totp.digits()) && totp.step() > 0
    };
    let totp = Totp::from_url_unchecked(seed).ok().filter(is_sound);
    totp.with_context(|| format!("that is no seed for one-time codes. {FORMS}"))
}

pub fn current_code(seed: &str) -> Result<String> {
    let totp = generator(seed)?;
    // A code in its last second would be out of date before it is sent.
    if totp.ttl() <= 1 {
        std::thread::sleep(Duration::from_secs(1));
    }
    Ok(totp.generate_current().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The key and the codes of RFC 6238, appendix B.
    #[test]
    fn seeds_as_sites_show_them_give_the_codes_of_the_standard() {
        let code = |written: &str| generator(&seed_from(written).unwrap()).unwrap().generate(1_111_111_109).to_string();
        assert_eq!(code(" gezd gnbv gy3t qojq gezd gnbv gy3t qojq\r\n"), "081804");
        let address = "otpauth://totp/A:b?secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ&issuer=Other&digits=8&algorithm=sha1";
        assert_eq!(code(address), "07081804");
    }

    #[test]
    fn anything_else_is_refused_without_being_quoted() {
        for written in [
            "hunter2!",
            "123456",
            "otpauth://hotp/a?secret=JBSWY3DPEHPK3PXP",
            "otpauth://totp/a?secret=JBSWY3DPEHPK3PXP&period=0",
        ] {
            let refusal = seed_from(written).unwrap_err().to_string();
            assert!(refusal.contains("Base32") && !refusal.contains(written), "{refusal}");
        }
    }
}
