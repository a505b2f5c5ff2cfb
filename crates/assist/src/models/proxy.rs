//! Chooses the proxy for an address from the environment.
//!
//! The HTTP client can do this too, but it connects directly when a variable is malformed, and
//! prefers `HTTPS_PROXY` whatever the scheme.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use ureq::http::Uri;

use crate::models::SpecError;

// The other scheme's proxy comes last: a user who has set any proxy does not expect a direct
// connection.
const FOR_HTTPS: [&str; 6] = [
    "https_proxy",
    "HTTPS_PROXY",
    "all_proxy",
    "ALL_PROXY",
    "http_proxy",
    "HTTP_PROXY",
];
const FOR_HTTP: [&str; 6] = [
    "http_proxy",
    "HTTP_PROXY",
    "all_proxy",
    "ALL_PROXY",
    "https_proxy",
    "HTTPS_PROXY",
];

/// The host of `uri` in lower case, without the brackets of an IPv6 address.
pub(crate) fn host(uri: &Uri) -> String {
    uri.host()
        .unwrap_or_default()
        .trim_matches(['[', ']'])
        .to_ascii_lowercase()
}

pub(crate) fn is_loopback(uri: &Uri) -> bool {
    let host = host(uri);
    host == "localhost"
        || host
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}

/// The proxy through which `uri` must be reached, or `None` for a direct connection.
pub(crate) fn for_address(
    uri: &Uri,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>, SpecError> {
    let is_https = uri.scheme_str() == Some("https");
    let host = host(uri);
    let port = uri.port_u16().unwrap_or(if is_https { 443 } else { 80 });
    let exempt = variable("no_proxy")
        .or_else(|| variable("NO_PROXY"))
        .unwrap_or_default()
        .to_ascii_lowercase();
    // A proxy would take a loopback address for its own, and would see a key that is sent without
    // encryption.
    if is_loopback(uri)
        || exempt
            .split([',', ' '])
            .any(|entry| is_exempt(entry, &host, port))
    {
        return Ok(None);
    }
    for name in if is_https { FOR_HTTPS } else { FOR_HTTP } {
        if let Some(address) = variable(name) {
            return Proxy::new(&address)
                .map(Some)
                .map_err(|_| SpecError::Proxy(name));
        }
    }
    // With no variable set, this finds the proxy in the settings of Windows.
    Ok(if cfg!(windows) {
        Proxy::try_from_env()
    } else {
        None
    })
}

/// Whether one entry of `NO_PROXY` covers a host: an address, a network, or a domain with all that
/// is below it.
fn is_exempt(entry: &str, host: &str, port: u16) -> bool {
    let entry = entry
        .strip_suffix(&format!(":{port}"))
        .unwrap_or(entry)
        .trim_matches(['[', ']']);
    if let Some(start) = entry.strip_suffix('*') {
        return host.starts_with(start);
    }
    if let Ok(address) = host.parse::<IpAddr>() {
        return entry.parse() == Ok(address)
            || entry
                .parse::<IpNet>()
                .is_ok_and(|network| network.contains(&address));
    }
    let domain = entry.trim_start_matches(['*', '.']);
    !domain.is_empty() && (host == domain || host.ends_with(&format!(".{domain}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy_host(address: &str, variables: &[(&str, &str)]) -> Option<String> {
        let variable = |name: &str| {
            variables
                .iter()
                .find(|pair| pair.0 == name)
                .map(|pair| pair.1.to_owned())
        };
        let proxy = for_address(&address.parse().unwrap(), variable).unwrap();
        proxy.map(|proxy| proxy.host().to_owned())
    }

    #[test]
    fn the_proxy_of_the_scheme_comes_first() {
        let all = [
            ("HTTP_PROXY", "plain:1"),
            ("ALL_PROXY", "socks5://any:1"),
            ("HTTPS_PROXY", "http://secure:1"),
        ];
        assert_eq!(proxy_host("https://a.example", &all).unwrap(), "secure");
        assert_eq!(proxy_host("http://a.example", &all).unwrap(), "plain");
        assert_eq!(proxy_host("https://a.example", &all[..2]).unwrap(), "any");
        assert_eq!(proxy_host("https://a.example", &all[..1]).unwrap(), "plain");
        assert_eq!(proxy_host("http://[::1]:8080", &all), None);
    }

    #[test]
    fn no_proxy_exempts_domains_networks_and_ports() {
        let cases = [
            ("*", "https://a.example", true),
            (
                "other.example, Corp.example",
                "https://llm.corp.example",
                true,
            ),
            (".corp.example", "https://corp.example", true),
            ("*.corp.example", "https://llm.corp.example", true),
            ("corp.example", "https://notcorp.example", false),
            ("corp.example:443", "https://corp.example", true),
            ("corp.example:8443", "https://corp.example", false),
            ("192.0.2.0/24", "http://192.0.2.7:11434", true),
            ("192.0.2.0/24,2.7", "http://198.51.2.7", false),
            ("[2001:db8::1]", "http://[2001:db8::1]", true),
            (",.", "https://a.example.", false),
        ];
        for (exempt, address, is_direct) in cases {
            let proxy = proxy_host(address, &[("ALL_PROXY", "proxy:1"), ("NO_PROXY", exempt)]);
            assert_eq!(proxy.is_none(), is_direct, "{exempt} and {address}");
        }
    }
}
