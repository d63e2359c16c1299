//! How many connections one address may make and hold.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use whipcord_protocol::{CloseCode, CloseReason};

use crate::bucket::{Bucket, Rate};

/// How often addresses that have gone quiet are forgotten.
const SWEEP_SECONDS: f64 = 10.0;

/// What counts as one address: an IPv4 address, or an IPv6 /64, since a subscriber is given at
/// least that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Subscriber(IpAddr);

impl From<IpAddr> for Subscriber {
    fn from(ip: IpAddr) -> Self {
        Self(match ip.to_canonical() {
            IpAddr::V6(ip) if !ip.is_loopback() => {
                Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into()
            }
            ip => ip,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) per_address: u32,
    pub(crate) a_minute: u32,
    pub(crate) in_all: u32,
    pub(crate) limit_loopback: bool,
}

/// The limit that a new connection would exceed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum LimitExceeded {
    #[error("too many connections from this address")]
    Connections,
    #[error("too many connection attempts from this address; try again in a minute")]
    Handshakes,
    #[error("the server has too many connections")]
    Overload,
}

impl From<LimitExceeded> for CloseReason {
    fn from(excess: LimitExceeded) -> Self {
        Self::new(CloseCode::RateLimited, excess.to_string())
    }
}

#[derive(Default)]
struct AddressCounts {
    connections: u32,
    handshakes: Bucket,
    was_reported: bool,
}

#[derive(Default)]
struct Counts {
    addresses: HashMap<Subscriber, AddressCounts>,
    connections: u32,
    refused: u64,
    next_sweep: f64,
}

/// Counts connections. An address is counted only once it has been validated, so that forged
/// packets can't use up another's share or fill the table.
pub(crate) struct Gate {
    limits: Limits,
    counts: Mutex<Counts>,
}

/// A connection's slot within the limits. Dropping this frees the slot.
pub(crate) struct Permit(Option<(Arc<Gate>, Subscriber)>);

impl Gate {
    pub(crate) fn new(limits: Limits) -> Arc<Self> {
        Arc::new(Self {
            limits,
            counts: Mutex::default(),
        })
    }

    pub(crate) fn exempts(&self, ip: IpAddr) -> bool {
        !self.limits.limit_loopback && ip.to_canonical().is_loopback()
    }

    /// Whether the address has no connection and no recent attempt.
    pub(crate) fn is_stranger(&self, ip: IpAddr) -> bool {
        !self.counts().addresses.contains_key(&ip.into())
    }

    /// How many connections it has turned away.
    pub(crate) fn refused(&self) -> u64 {
        self.counts().refused
    }

    /// Counts a connection from an address that has been validated, or says which limit it would
    /// exceed.
    pub(crate) fn enter(self: &Arc<Self>, ip: IpAddr, now: f64) -> Result<Permit, LimitExceeded> {
        if self.exempts(ip) {
            return Ok(Permit(None));
        }
        let (limits, mut guard) = (self.limits, self.counts());
        let (counts, burst) = (&mut *guard, f64::from(limits.a_minute));
        let rate = Rate {
            a_second: burst / 60.0,
            burst,
        };
        if now >= counts.next_sweep {
            counts.next_sweep = now + SWEEP_SECONDS;
            counts.addresses.retain(|_, address| {
                address.connections > 0 || !address.handshakes.is_full(rate, now)
            });
        }
        if counts.connections >= limits.in_all {
            counts.refused += 1;
            return Err(LimitExceeded::Overload);
        }
        let address = counts.addresses.entry(ip.into()).or_default();
        let exceeded = if address.connections >= limits.per_address {
            LimitExceeded::Connections
        } else if address.handshakes.take(rate, now) {
            (address.connections, counts.connections) =
                (address.connections + 1, counts.connections + 1);
            return Ok(Permit(Some((self.clone(), ip.into()))));
        } else {
            LimitExceeded::Handshakes
        };
        counts.refused += 1;
        let is_first_refusal = !std::mem::replace(&mut address.was_reported, true);
        drop(guard);
        if is_first_refusal {
            tracing::warn!("refusing {}: {exceeded}", ip.to_canonical());
        }
        Err(exceeded)
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        if let Some((gate, subscriber)) = &self.0 {
            let mut counts = gate.counts();
            counts.connections -= 1;
            counts
                .addresses
                .entry(*subscriber)
                .and_modify(|address| address.connections -= 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits {
        per_address: 2,
        a_minute: 6,
        in_all: 4,
        limit_loopback: false,
    };

    fn enter(gate: &Arc<Gate>, ip: &str, now: f64) -> Result<Permit, LimitExceeded> {
        gate.enter(ip.parse().unwrap(), now)
    }

    #[test]
    fn an_ipv6_subnet_is_one_address_and_so_is_a_mapped_ipv4_address() {
        let gate = Gate::new(LIMITS);
        let ips = [
            "2001:db8::1",
            "2001:db8::2:1",
            "2001:db8::3",
            "192.0.2.1",
            "::ffff:192.0.2.1",
            "2001:db8:0:1::1",
        ];
        let passes = ips.map(|ip| enter(&gate, ip, 0.0));
        let exceeded = passes
            .each_ref()
            .map(|permit| permit.as_ref().err().copied());
        assert_eq!(
            exceeded,
            [
                None,
                None,
                Some(LimitExceeded::Connections),
                None,
                None,
                Some(LimitExceeded::Overload)
            ]
        );
        assert!(enter(&gate, "::1", 0.0).is_ok() && enter(&gate, "::ffff:127.0.0.1", 0.0).is_ok());
        let [.., mapped, _] = passes;
        drop(mapped);
        assert!(enter(&gate, "192.0.2.1", 0.0).is_ok());
    }

    #[test]
    fn attempts_come_back_at_their_rate_and_quiet_addresses_are_forgotten() {
        let gate = Gate::new(LIMITS);
        let admitted = |now| {
            (0..20)
                .filter(|_| enter(&gate, "192.0.2.1", now).is_ok())
                .count()
        };
        assert_eq!([0.0, 9.0, 31.0].map(admitted), [6, 0, 3]);
        drop(enter(&gate, "192.0.2.2", 100.0));
        assert!(gate.is_stranger("192.0.2.1".parse().unwrap()));
    }
}
