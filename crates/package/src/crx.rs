//! Chromium's signed package, CRX3, and the manifest through which a browser finds its updates.

use std::path::Path;

use anyhow::{Context, Result};
use rcgen::{KeyPair, PKCS_RSA_SHA256, PublicKeyData, SigningKey};
use ring::digest::{SHA256, digest};
use rustls_pki_types::{PrivatePkcs8KeyDer, pem::PemObject};
use url::Url;

const ID_BYTES: usize = 16;

// Field numbers in Chromium's `crx3.proto`.
const RSA_PROOF: usize = 2;
const SIGNED_HEADER: usize = 10_000;
const PUBLIC_KEY: usize = 1;
const SIGNATURE: usize = 2;
const CRX_ID: usize = 1;

pub struct Signer(KeyPair);

impl Signer {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || -> Result<_> {
            Ok(KeyPair::from_pkcs8_der_and_sign_algo(&PrivatePkcs8KeyDer::from_pem_file(path)?, &PKCS_RSA_SHA256)?)
        };
        read().map(Self).with_context(|| {
            format!("{} is not an RSA key in PKCS#8 PEM. `openssl genpkey -algorithm RSA` makes one", path.display())
        })
    }

    fn id_bytes(&self) -> Vec<u8> {
        digest(&SHA256, &self.0.subject_public_key_info()).as_ref()[..ID_BYTES].to_vec()
    }

    /// Hexadecimal, with the letters a to p for digits.
    pub fn extension_id(&self) -> String {
        self.id_bytes().iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|digit| char::from(b'a' + digit)).collect()
    }

    pub fn sign(&self, zip: &[u8]) -> Result<Vec<u8>> {
        let signed_header = field(CRX_ID, &self.id_bytes());
        let signature = self.0.sign(&[&b"CRX3 SignedData\0"[..], &with_length(&signed_header)?[..], zip].concat())?;
        let proof = [field(PUBLIC_KEY, &self.0.subject_public_key_info()), field(SIGNATURE, &signature)].concat();
        let header = [field(RSA_PROOF, &proof), field(SIGNED_HEADER, &signed_header)].concat();
        Ok([&b"Cr24"[..], &3u32.to_le_bytes()[..], &with_length(&header)?, zip].concat())
    }

    pub fn update_manifest(&self, crx: &Url, version: &str) -> String {
        // A URL's other special characters are percent-encoded already.
        let (id, crx) = (self.extension_id(), crx.as_str().replace('&', "&amp;"));
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<gupdate xmlns="http://www.google.com/update2/response" protocol="2.0">
  <app appid="{id}">
    <updatecheck codebase="{crx}" version="{version}"/>
  </app>
</gupdate>
"#
        )
    }
}

fn with_length(bytes: &[u8]) -> Result<Vec<u8>> {
    Ok([&u32::try_from(bytes.len())?.to_le_bytes(), bytes].concat())
}

/// A protocol buffer's field of bytes, the only kind that the header has.
fn field(number: usize, bytes: &[u8]) -> Vec<u8> {
    let mut encoded = Vec::new();
    for mut varint in [number << 3 | 2, bytes.len()] {
        while varint >= 0x80 {
            encoded.push(varint as u8 | 0x80);
            varint >>= 7;
        }
        encoded.push(varint as u8);
    }
    [&encoded, bytes].concat()
}
