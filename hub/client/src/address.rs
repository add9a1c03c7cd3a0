//! Where a hub listens.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::str::FromStr;

/// A hub's address. Only the port varies: a hub listens on 127.0.0.1, and `localhost` may resolve elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    /// The TCP port.
    pub port: u16,
}

impl Address {
    /// What to bind or connect to. It displays as the value of a `Host` header.
    pub fn socket(self) -> SocketAddr {
        (Ipv4Addr::LOCALHOST, self.port).into()
    }
}

impl Default for Address {
    fn default() -> Self {
        Self { port: 4399 }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "http://{}", self.socket())
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        ["http://127.0.0.1:", "http://localhost:"]
            .into_iter()
            .find_map(|start| url.strip_prefix(start)?.trim_end_matches('/').parse().ok())
            .filter(|&port| port != 0)
            .map(|port| Self { port })
            .ok_or("a hub listens on this machine only, so its address is http://127.0.0.1:PORT")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_http_is_an_address() {
        assert_eq!("http://localhost:81/".parse(), Ok(Address { port: 81 }));
        assert_eq!(Address::default().to_string().parse(), Ok(Address::default()));
        for url in [
            "http://example.test:4399",
            "http://127.0.0.1:4399@example.test",
            "https://127.0.0.1:4399",
            "http://127.0.0.1:4399/api",
            "http://127.0.0.1:0",
            "127.0.0.1:4399",
        ] {
            assert!(url.parse::<Address>().is_err(), "{url}");
        }
    }
}
