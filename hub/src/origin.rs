//! Web origins, in the form that browsers send them.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

const MAX_HOST_BYTES: usize = 253;

/// An http or https origin: lower case, without a default port, and safe to quote in a message.
#[derive(Clone, Debug, PartialEq, Eq, DeserializeFromStr, SerializeDisplay)]
pub struct Origin {
    scheme: &'static str,
    host: String,
    port: Option<u16>,
}

impl Origin {
    /// The origin of an address, if it is plainly written.
    pub fn of_url(url: &str) -> Option<Self> {
        let (scheme, rest) = url.split_once("://")?;
        // Browsers take a backslash for a slash.
        let host = rest.split(['/', '\\', '?', '#']).next()?.rsplit('@').next()?;
        format!("{scheme}://{host}").parse().ok()
    }

    /// Whether a cookie with this domain is sent here.
    pub fn gets_cookies_of(&self, domain: &str) -> bool {
        self.host == domain.trim_start_matches('.') || domain.starts_with('.') && self.host.ends_with(domain)
    }

    /// Whether browsers treat its pages as secure contexts.
    pub fn is_secure(&self) -> bool {
        self.scheme == "https" || self.is_loopback()
    }

    /// Whether browsers take the host to be this machine without asking DNS.
    pub fn is_loopback(&self) -> bool {
        matches!(self.host.as_str(), "localhost" | "[::1]")
            || self.host.ends_with(".localhost")
            || self.host.parse().is_ok_and(|address: Ipv4Addr| address.is_loopback())
    }
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_ascii_lowercase();
        let (scheme, default_port, rest) = match text.split_once("://") {
            Some(("http", rest)) => ("http", 80, rest),
            Some(("https", rest)) => ("https", 443, rest),
            _ => return Err("an origin starts with http:// or https://, as in https://app.example.com"),
        };
        let authority = rest.strip_suffix('/').unwrap_or(rest);
        if authority.contains(['/', '?', '#']) {
            return Err("an origin has no path; keep only the scheme, the host and the port");
        }
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !authority.ends_with(']') => {
                (host, port.parse().map_err(|_| "the port is not a number up to 65535")?)
            }
            _ => (authority, default_port),
        };
        let host = normal_host(host).ok_or(
            "the host must be one exact ASCII name or address: no wildcard, and xn-- for other scripts",
        )?;
        Ok(Self { scheme, host, port: (port != default_port).then_some(port) })
    }
}

fn normal_host(host: &str) -> Option<String> {
    if let Some(address) = host.strip_prefix('[') {
        return Some(format!("[{}]", address.strip_suffix(']')?.parse::<Ipv6Addr>().ok()?));
    }
    let fits = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
    ((1..=MAX_HOST_BYTES).contains(&host.len()) && host.bytes().all(fits)).then(|| host.to_owned())
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.scheme, self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_normalised_as_browsers_do() {
        for (given, normal) in [
            ("HTTPS://App.Example.test:443/", "https://app.example.test"),
            ("http://example.test:443", "http://example.test:443"),
            ("http://[0:0:0:0:0:0:0:1]:80", "http://[::1]"),
            ("http://[::1]", "http://[::1]"),
        ] {
            assert_eq!(given.parse::<Origin>().unwrap().to_string(), normal);
        }
    }

    #[test]
    fn refuses_what_could_never_match() {
        let texts = "null * example.test file:// https:// https://*.example.test https://example.test/app \
                     https://user@example.test https://example.test:99999 https://例え.test http://[::1";
        for text in texts.split(' ') {
            assert!(text.parse::<Origin>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_name_that_only_looks_local_is_not_loopback() {
        let is_loopback = |host: &str| format!("http://{host}:3000").parse::<Origin>().unwrap().is_loopback();
        assert!(
            ["localhost", "app.localhost", "127.0.0.1", "127.0.0.2", "[::1]"].into_iter().all(is_loopback)
        );
        assert!(
            !["localhost.example.test", "127.0.0.1.test", "notlocalhost", "0.0.0.0"]
                .into_iter()
                .any(is_loopback)
        );
    }
}
