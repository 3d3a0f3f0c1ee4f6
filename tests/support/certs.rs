//! A private certificate authority and one server certificate.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, date_time_ymd};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use sha2::{Digest, Sha256};

#[derive(Clone)]
pub struct Certs {
    pub ca_pem: String,
    pub cert_pem: String,
    pub key_pem: String,
}

impl Certs {
    pub fn localhost() -> Self {
        Self::for_names(&["localhost", "127.0.0.1"])
    }

    pub fn for_names(names: &[&str]) -> Self {
        Self::issue(names, 2999)
    }

    pub fn expired() -> Self {
        Self::issue(&["localhost", "127.0.0.1"], 2001)
    }

    fn issue(names: &[&str], last_year: i32) -> Self {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "Test authority");
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();

        let mut server = CertificateParams::new(names.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap();
        server.not_after = date_time_ymd(last_year, 1, 1);
        let key = KeyPair::generate().unwrap();
        let cert = server.signed_by(&key, &authority).unwrap();
        Self { ca_pem: authority.pem(), cert_pem: cert.pem(), key_pem: key.serialize_pem() }
    }

    /// Writes `ca.pem`, `cert.pem` and `key.pem`.
    pub fn write_to(&self, folder: &Path) {
        for (name, pem) in [("ca.pem", &self.ca_pem), ("cert.pem", &self.cert_pem), ("key.pem", &self.key_pem)] {
            fs::write(folder.join(name), pem).unwrap();
        }
    }

    /// The value for `CERT_SHA256`.
    pub fn sha256(&self) -> String {
        hex::encode(Sha256::digest(self.der()))
    }

    /// For a test's own TLS server.
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, which no test needs")]
    pub fn server_config(&self) -> Arc<ServerConfig> {
        let key = PrivateKeyDer::from_pem_slice(self.key_pem.as_bytes()).unwrap();
        let builder = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        builder.with_single_cert(vec![self.der()], key).unwrap().into()
    }

    fn der(&self) -> CertificateDer<'static> {
        CertificateDer::from_pem_slice(self.cert_pem.as_bytes()).unwrap()
    }
}
