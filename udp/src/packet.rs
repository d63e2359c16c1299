//! Seals and opens the packets of direct datagrams.
//!
//! A packet is its kind (1 byte), its channel's id (4), its number (4), and the payload in ChaCha20-Poly1305 with a tag of 16 bytes.

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};

const HEADER_BYTES: usize = 9;
/// Every QUIC packet has this bit in its first byte, since neither end lets the other leave it out.
const QUIC_BIT: u8 = 0x40;
const KEY_BYTES: usize = 32;
/// A channel's id, the key of the client's packets, and that of the server's.
pub(crate) const SECRET_BYTES: usize = 4 + 2 * KEY_BYTES;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Data = 0,
    /// The client asks for a challenge. It is as long as one, so that the answer amplifies nothing.
    Probe = 1,
    /// The server sends a random token to an address.
    Challenge = 2,
    /// The client returns the token, which proves that it is at that address.
    Answer = 3,
}

/// The id of the channel that a packet is for, or `None` if it is QUIC's.
pub(crate) fn channel_of(packet: &[u8]) -> Option<u32> {
    match packet {
        [first, a, b, c, d, ..] if first & QUIC_BIT == 0 => {
            Some(u32::from_le_bytes([*a, *b, *c, *d]))
        }
        _ => None,
    }
}

fn nonce(number: u32) -> Nonce {
    let mut bytes = [0; 12];
    bytes[..4].copy_from_slice(&number.to_le_bytes());
    Nonce::assume_unique_for_key(bytes)
}

pub(crate) struct Keys {
    pub(crate) id: u32,
    sealing: LessSafeKey,
    opening: LessSafeKey,
}

impl Keys {
    pub(crate) fn new(secret: &[u8; SECRET_BYTES], is_server: bool) -> Self {
        let key = |is_servers: bool| {
            let bytes = &secret[4 + usize::from(is_servers) * KEY_BYTES..][..KEY_BYTES];
            LessSafeKey::new(
                UnboundKey::new(&CHACHA20_POLY1305, bytes).expect("the key has the right length"),
            )
        };
        Self {
            id: u32::from_le_bytes(std::array::from_fn(|index| secret[index])),
            sealing: key(is_server),
            opening: key(!is_server),
        }
    }

    /// No number may be used twice.
    pub(crate) fn seal(&self, kind: Kind, number: u32, payload: &[u8]) -> Vec<u8> {
        let mut packet =
            Vec::with_capacity(HEADER_BYTES + payload.len() + CHACHA20_POLY1305.tag_len());
        packet.push(kind as u8);
        packet.extend(self.id.to_le_bytes());
        packet.extend(number.to_le_bytes());
        packet.extend_from_slice(payload);
        let (header, body) = packet.split_at_mut(HEADER_BYTES);
        let tag = self
            .sealing
            .seal_in_place_separate_tag(nonce(number), Aad::from(header), body);
        packet.extend_from_slice(
            tag.expect("a datagram is far below the cipher's limit")
                .as_ref(),
        );
        packet
    }

    /// Gives a packet's kind, number and payload, if the other end made it.
    pub(crate) fn open<'a>(&self, packet: &'a mut [u8]) -> Option<(Kind, u32, &'a [u8])> {
        let (header, body) = packet.split_first_chunk_mut::<HEADER_BYTES>()?;
        let number = u32::from_le_bytes(*header.last_chunk()?);
        let payload = self
            .opening
            .open_in_place(nonce(number), Aad::from(*header), body)
            .ok()?;
        let kind =
            [Kind::Data, Kind::Probe, Kind::Challenge, Kind::Answer].get(usize::from(header[0]))?;
        Some((*kind, number, payload))
    }
}

/// The numbers that have arrived lately, so that a copy of a packet is dropped.
#[derive(Debug, Default)]
pub(crate) struct ReplayWindow {
    newest: u32,
    /// Bit n stands for the number `newest - n`.
    seen: u64,
}

impl ReplayWindow {
    /// Notes a number, and returns whether it is new. One that is too old to tell is not.
    pub(crate) fn admit(&mut self, number: u32) -> bool {
        if number > self.newest {
            self.seen = self.seen.checked_shl(number - self.newest).unwrap_or(0);
            self.newest = number;
        }
        let bit = 1_u64.checked_shl(self.newest - number).unwrap_or(0);
        let is_new = bit != 0 && self.seen & bit == 0;
        self.seen |= bit;
        is_new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_other_end_opens_a_packet_and_only_if_no_bit_has_changed() {
        let secret = std::array::from_fn(|index| index as u8);
        let (client, server) = (Keys::new(&secret, false), Keys::new(&secret, true));
        let packet = client.seal(Kind::Answer, 7, b"walking");
        assert_eq!(
            (packet.len(), &packet[..9]),
            (9 + 7 + 16, &[3, 0, 1, 2, 3, 7, 0, 0, 0][..])
        );
        assert_eq!(
            server.open(&mut packet.clone()),
            Some((Kind::Answer, 7, &b"walking"[..]))
        );
        assert_eq!(client.open(&mut packet.clone()), None);
        for bit in 0..packet.len() * 8 {
            let mut changed = packet.clone();
            changed[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(server.open(&mut changed), None);
            assert_eq!(server.open(&mut packet.clone()[..bit / 8]), None);
        }
    }

    #[test]
    fn a_number_is_admitted_once_and_up_to_63_late() {
        let mut window = ReplayWindow::default();
        let numbers = [0, 0, 100, 37, 36, 37, 99, 100, u32::MAX, 101];
        assert_eq!(
            numbers.map(|number| window.admit(number)),
            [
                true, false, true, true, false, false, true, false, true, false
            ]
        );
    }
}
