//! WebTransport's self-signed certificates.
//!
//! A browser accepts one by its hash only if it has an ECDSA P-256 key and is valid for at most 14
//! days. So there is a new one each week.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use rcgen::{CertificateParams, KeyPair};
use ring::digest::{SHA256, digest};
use rustls::sign::CertifiedKey;

use crate::crypto::self_signed;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const WEEK: Duration = DAY.saturating_mul(7);
/// A certificate is valid for this long before and after its week, for devices with a wrong clock.
const MARGIN: Duration = DAY.saturating_mul(3);

#[derive(Debug, Default)]
pub(crate) struct RotatingCertificates {
    /// By the number of the week since 1970.
    by_week: Mutex<BTreeMap<u32, Arc<CertifiedKey>>>,
}

impl RotatingCertificates {
    /// The certificate to show at this time.
    pub(super) fn at(&self, now: SystemTime) -> Option<Arc<CertifiedKey>> {
        let since_1970 = now.duration_since(SystemTime::UNIX_EPOCH).ok()?;
        let week = u32::try_from(since_1970.as_secs() / WEEK.as_secs()).ok()?;
        let mut by_week = self.by_week.lock().unwrap_or_else(PoisonError::into_inner);
        if !by_week.contains_key(&week) {
            by_week.retain(|other, _| other.abs_diff(week) == 1);
            by_week.insert(week, generate(week)?);
        }
        by_week.get(&week).cloned()
    }

    /// The hashes of this week's certificate and the next, so that a browser which connects just
    /// after the change still knows what it is shown.
    pub(crate) fn hashes(&self, now: SystemTime) -> Vec<String> {
        let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        [now, now + WEEK]
            .into_iter()
            .filter_map(|time| Some(hex(digest(&SHA256, self.at(time)?.cert.first()?).as_ref())))
            .collect()
    }
}

fn generate(week: u32) -> Option<Arc<CertifiedKey>> {
    let start = rcgen::date_time_ymd(1970, 1, 1) + WEEK * week;
    let mut params = CertificateParams::new(["whipcord".to_owned()]).ok()?;
    (params.not_before, params.not_after) = (start - MARGIN, start + WEEK + MARGIN);
    let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).ok()?;
    self_signed(&params, &key).ok()
}

#[cfg(test)]
mod tests {
    use x509_cert::Certificate;
    use x509_cert::der::Decode;

    use super::*;

    #[test]
    fn each_day_s_certificate_suits_a_browser_and_was_announced_the_day_before() {
        let (certificates, start) = (RotatingCertificates::default(), SystemTime::now());
        let (mut announced, mut seen) = (certificates.hashes(start), Vec::new());
        for now in (0..=28).map(|day| start + DAY * day) {
            let der = certificates.at(now).unwrap().cert[0].clone();
            let content = Certificate::from_der(&der).unwrap().tbs_certificate;
            let [from, until] = [content.validity.not_before, content.validity.not_after]
                .map(|time| SystemTime::UNIX_EPOCH + time.to_unix_duration());
            assert!(from + DAY < now && now + DAY < until && until <= from + DAY * 14);
            let curve = content.subject_public_key_info.algorithm.parameters;
            // The object identifier of P-256, from RFC 5480.
            assert_eq!(curve.unwrap().value(), b"\x2a\x86\x48\xce\x3d\x03\x01\x07");

            let bytes = digest(&SHA256, &der).as_ref().try_into().unwrap();
            let hash = blake3::Hash::from_bytes(bytes).to_string();
            assert!(announced.contains(&hash));
            announced = certificates.hashes(now);
            seen.push(hash);
        }
        seen.dedup();
        assert_eq!(seen.len(), 5);
        assert_eq!(certificates.by_week.lock().unwrap().len(), 2);
    }
}
