//! The forms of certificate that PostgreSQL's manual makes and rustls refuses: X.509 version 1, and
//! a host that is named only in the Common Name.

use rustls::CertificateError;
use rustls::pki_types::{
    CertificateDer, ServerName, SignatureVerificationAlgorithm as Algorithm,
    SubjectPublicKeyInfoDer, UnixTime,
};
use rustls::server::ParsedCertificate;
use x509_cert::der::asn1::AnyRef;
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::{rfc4519::COMMON_NAME, rfc5280::ID_KP_SERVER_AUTH};
use x509_cert::der::{self, Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints, SubjectAltName,
};
use x509_cert::{Certificate, Version};

const MOST_INTERMEDIATES: u8 = 6;

fn parse(certificate: &CertificateDer) -> Result<Certificate, CertificateError> {
    Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)
}

pub(super) fn is_version_1(certificate: &CertificateDer) -> bool {
    parse(certificate).is_ok_and(
        |Certificate {
             tbs_certificate: body,
             ..
         }| { body.version == Version::V1 && body.extensions.is_none() },
    )
}

pub(super) fn public_key(
    certificate: &CertificateDer,
) -> Result<SubjectPublicKeyInfoDer<'static>, CertificateError> {
    if let Ok(parsed) = ParsedCertificate::try_from(certificate) {
        return Ok(parsed.subject_public_key_info());
    }
    let key = parse(certificate)?.tbs_certificate.subject_public_key_info;
    let key = key.to_der().map_err(|_| CertificateError::BadEncoding)?;
    Ok(key.into())
}

pub(super) fn is_signature(
    key: &SubjectPublicKeyInfoDer,
    algorithm: &dyn Algorithm,
    message: &[u8],
    signature: &[u8],
) -> bool {
    webpki::RawPublicKeyEntity::try_from(key)
        .and_then(|key| key.verify_signature(algorithm, message, signature))
        .is_ok()
}

pub(super) fn verify_dates(
    certificate: &CertificateDer,
    now: UnixTime,
) -> Result<(), CertificateError> {
    let validity = parse(certificate)?.tbs_certificate.validity;
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        Err(CertificateError::NotValidYet)
    } else if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        Err(CertificateError::Expired)
    } else {
        Ok(())
    }
}

/// Follows a version 1 certificate's issuers through `chain`, up to one of `roots`.
pub(super) fn verify_version_1(
    own: &CertificateDer,
    chain: &[CertificateDer],
    roots: &[CertificateDer],
    now: UnixTime,
    algorithms: &[&dyn Algorithm],
) -> Result<(), CertificateError> {
    verify_dates(own, now)?;
    let mut subject = parse(own)?;
    for below in 0..=MOST_INTERMEDIATES {
        let issuer_among = |candidates: &[CertificateDer], is_root: bool| {
            candidates
                .iter()
                .filter(|candidate| verify_dates(candidate, now).is_ok())
                .filter_map(|candidate| parse(candidate).ok())
                .find(|issuer| {
                    may_issue(issuer, is_root, below) == Ok(true)
                        && has_signed(issuer, &subject, algorithms) == Ok(true)
                })
        };
        if issuer_among(roots, true).is_some() {
            return Ok(());
        }
        subject = issuer_among(chain, false).ok_or(CertificateError::UnknownIssuer)?;
    }
    Err(CertificateError::UnknownIssuer)
}

/// Whether it may vouch for a server, with `below` intermediate issuers between them. One with a
/// restriction that is not checked here may not.
fn may_issue(issuer: &Certificate, is_root: bool, below: u8) -> der::Result<bool> {
    let body = &issuer.tbs_certificate;
    let is_authority = match body.get::<BasicConstraints>()? {
        Some((_, limits)) => {
            limits.ca && limits.path_len_constraint.is_none_or(|most| below <= most)
        }
        None => is_root && body.version == Version::V1,
    };
    let checked = [BasicConstraints::OID, KeyUsage::OID, ExtendedKeyUsage::OID];
    let mut extensions = body.extensions.iter().flatten();
    let (usage, purposes) = (body.get::<KeyUsage>()?, body.get::<ExtendedKeyUsage>()?);
    Ok(is_authority
        && usage.is_none_or(|(_, usage)| usage.key_cert_sign())
        && purposes.is_none_or(|(_, purposes)| purposes.0.contains(&ID_KP_SERVER_AUTH))
        && !constrains_names(issuer)
        && extensions.all(|extension| !extension.critical || checked.contains(&extension.extn_id)))
}

fn constrains_names(issuer: &Certificate) -> bool {
    let mut extensions = issuer.tbs_certificate.extensions.iter().flatten();
    extensions.any(|extension| extension.extn_id == NameConstraints::OID)
}

fn has_signed(
    issuer: &Certificate,
    subject: &Certificate,
    algorithms: &[&dyn Algorithm],
) -> der::Result<bool> {
    let (issuer, body) = (&issuer.tbs_certificate, &subject.tbs_certificate);
    if issuer.subject != body.issuer {
        return Ok(false);
    }
    let key = issuer.subject_public_key_info.to_der()?.into();
    let (message, named) = (body.to_der()?, body.signature.to_der()?);
    let named = AnyRef::from_der(&named)?.value();
    Ok(algorithms.iter().any(|&algorithm| {
        algorithm.signature_alg_id().as_ref() == named
            && is_signature(&key, algorithm, &message, subject.signature.raw_bytes())
    }))
}

/// As in libpq, the Common Name counts only if no alternative name is of the host's kind, which is
/// a DNS name or an IP address. An address may also be written as a DNS name.
pub(super) fn verify_common_name<'a>(
    own: &CertificateDer,
    issuers: impl Iterator<Item = &'a CertificateDer<'a>>,
    host: &ServerName,
) -> Result<(), CertificateError> {
    let body = parse(own)?.tbs_certificate;
    let alternatives = body.get::<SubjectAltName>();
    let alternatives = alternatives.map_err(|_| CertificateError::BadEncoding)?;
    let is_address = matches!(host, ServerName::IpAddress(_));
    let (mut names, mut has_same_kind) = (Vec::new(), false);
    for alternative in alternatives.into_iter().flat_map(|(_, names)| names.0) {
        match alternative {
            GeneralName::DnsName(name) => {
                names.push(name.to_string());
                has_same_kind |= !is_address;
            }
            GeneralName::IpAddress(_) => has_same_kind |= is_address,
            _ => {}
        }
    }
    let mut attributes = body.subject.0.iter().flat_map(|part| part.0.iter());
    if !has_same_kind && let Some(name) = attributes.find(|name| name.oid == COMMON_NAME) {
        names.push(String::from_utf8_lossy(name.value.value()).into());
    }
    // rustls holds only alternative names to an issuer's constraints.
    let mut issuers = issuers.filter_map(|issuer| parse(issuer).ok());
    if names.iter().any(|name| is_name_of(name, &host.to_str()))
        && !issuers.any(|issuer| constrains_names(&issuer))
    {
        return Ok(());
    }
    Err(CertificateError::NotValidForNameContext {
        expected: host.to_owned(),
        presented: names,
    })
}

/// A leading `*.` stands for exactly one label.
fn is_name_of(name: &str, host: &str) -> bool {
    match (name.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((_, rest))) => domain.eq_ignore_ascii_case(rest),
        _ => name.eq_ignore_ascii_case(host),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wildcard_stands_for_one_label() {
        let matches = |host| super::is_name_of("*.example.com", host);
        assert!(matches("DB.Example.com"));
        assert!(!matches("example.com") && !matches("a.db.example.com"));
    }
}
