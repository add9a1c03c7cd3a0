//! Secrets, and how a hub shows that it knows one without revealing it.

use std::str::FromStr;
use std::{fmt, io};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use subtle::ConstantTimeEq;

use crate::Address;

/// An agent token or a page token. It has no `Display` and a blank `Debug`, so it can't slip into a log.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// 192 bits from the operating system.
    pub fn generate() -> io::Result<Self> {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes)?;
        Ok(Self(hex::encode(bytes)))
    }

    /// The secret itself.
    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// Whether it is too short to be a secret. Any local user can test guesses against a [`Self::proof`].
    pub fn is_guessable(&self) -> bool {
        self.0.len() < 16
    }

    /// Compares in constant time.
    pub fn matches(&self, offered: &str) -> bool {
        self.0.as_bytes().ct_eq(offered.as_bytes()).into()
    }

    /// The answer to `challenge` from the hub at `address`. The port is signed so that a listener can't pass
    /// the challenge on to a real hub elsewhere.
    pub fn proof(&self, challenge: &str, address: Address) -> String {
        self.sign(&format!("vtable-hub:{}:{challenge}", address.port))
    }

    /// The browser extension's token, of an agent token. It does not reveal that one, and no proof equals it.
    pub fn for_extension(&self) -> Self {
        Self(self.sign("vtable-extension"))
    }

    fn sign(&self, text: &str) -> String {
        let mac = Hmac::<Sha256>::new_from_slice(self.0.as_bytes()).expect("HMAC takes a key of any length");
        hex::encode(mac.chain_update(text).finalize().into_bytes())
    }
}

impl FromStr for Token {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if (1..=256).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic()) {
            Ok(Self(text.to_owned()))
        } else {
            Err("a token is 1 to 256 printable ASCII characters, without spaces")
        }
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}
