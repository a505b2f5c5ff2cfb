//! The certificate authorities that are trusted.

use std::sync::{Arc, LazyLock};

use ureq::tls::{Certificate, RootCerts, TlsConfig};

static CONFIG: LazyLock<TlsConfig> = LazyLock::new(|| {
    #[expect(
        deprecated,
        reason = "the other provider needs CMake on some platforms"
    )]
    let builder = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    builder
        .root_certs(RootCerts::Specific(Arc::new(authorities())))
        .build()
});

pub(crate) fn config() -> TlsConfig {
    CONFIG.clone()
}

fn authorities() -> Vec<Certificate<'static>> {
    // This reads `SSL_CERT_FILE` and `SSL_CERT_DIR` if either is set, and otherwise the system's
    // store.
    let mut all = rustls_native_certs::load_native_certs().certs;
    // As in OpenSSL, a file that the user names does not hide the system's folder of certificates.
    if std::env::var_os("SSL_CERT_FILE").is_some() {
        for dir in openssl_probe::candidate_cert_dirs() {
            all.extend(rustls_native_certs::load_certs_from_paths(None, Some(dir)).certs);
        }
    }
    // A small container has no store at all.
    all.extend_from_slice(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    all.iter()
        .map(|certificate| Certificate::from_der(certificate).to_owned())
        .collect()
}

/// Whether a request failed because the server's certificate was refused.
pub(crate) fn is_untrusted(error: &ureq::Error) -> bool {
    let cause = match error {
        ureq::Error::Rustls(cause) => Some(cause),
        ureq::Error::Io(cause) => cause.get_ref().and_then(|inner| inner.downcast_ref()),
        _ => None,
    };
    matches!(cause, Some(rustls::Error::InvalidCertificate(_)))
}
